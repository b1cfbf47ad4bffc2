with Ada.Command_Line;

package Shapes is
   type Vector is record
      X, Y : Integer;
   end record;

   Seed : Integer := Ada.Command_Line.Argument_Count;

   function "+" (Left, Right : Vector) return Vector;
   function Area (Side : Integer) return Integer;
   function Area (Corner : Vector) return Integer;

   package Inner is
      function Twice (N : Integer) return Integer;
   end Inner;
end Shapes;
