program busy;

var
  Total: QWord;

procedure Hot;
var
  I: LongInt;
begin
  for I := 1 to 1000000 do
    Total := Total * 3 xor QWord(I);
end;

procedure Outer;
var
  I: LongInt;
begin
  for I := 1 to 150 do
    Hot;
end;

begin
  Outer;
end.
