namespace shapes
{
__attribute__((noinline)) int area(int side)
{
	return side * side;
}
} // namespace shapes

int main(int count, char **)
{
	return shapes::area(count) - 1;
}
