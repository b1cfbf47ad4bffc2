package body Shapes is
   task Worker;
   task body Worker is
   begin
      null;
   end Worker;

   protected Counter is
      procedure Add;
      entry Wait;
   private
      Count : Integer := 0;
   end Counter;

   protected body Counter is
      procedure Add is
      begin
         Count := Count + 1;
      end Add;
      entry Wait when Count > 0 is
      begin
         null;
      end Wait;
   end Counter;

   function "+" (Left, Right : Vector) return Vector is (Left.X + Right.X, Left.Y + Right.Y);

   function Area (Side : Integer) return Integer is (Side * Side);

   function Area (Corner : Vector) return Integer is
      function Step (N : Integer) return Integer is (N * Corner.Y);
   begin
      return Step (Corner.X);
   end Area;

   package body Inner is
      function Twice (N : Integer) return Integer is (2 * N);
   end Inner;
begin
   Counter.Add;
end Shapes;
