program stacks;
{$mode objfpc}

type
  TStack = class
    Count: LongInt;
    procedure Push(N: LongInt);
  end;

procedure TStack.Push(N: LongInt);
begin
  Count := Count + N;
end;

function Sum(A, B: LongInt): LongInt;
  function Half: LongInt;
  begin
    Result := A div 2;
  end;
begin
  Result := Half + B;
end;

function Sum(A: Double): Double;
begin
  Result := A + 1;
end;

begin
  TStack.Create.Push(Sum(1, 2));
  WriteLn(Sum(1.0));
end.
