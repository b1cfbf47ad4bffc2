--  Two tasks do all the work.
procedure Tasks is
   procedure Step is
      Sink : Long_Integer := 0 with Volatile;
   begin
      for I in 1 .. 100_000 loop
         Sink := Sink + 1;
      end loop;
   end Step;
   pragma No_Inline (Step);

   task type Worker;
   task body Worker is
   begin
      for I in 1 .. 1_000 loop
         Step;
      end loop;
   end Worker;

   Workers : array (1 .. 2) of Worker;
begin
   null;
end Tasks;
