with Ada.Text_IO;
with Shapes; use Shapes;

procedure Draw is
begin
   Ada.Text_IO.Put_Line (Integer'Image (Area (Vector'(1, 2) + (3, 4)) + Inner.Twice (Area (Seed))));
end Draw;
