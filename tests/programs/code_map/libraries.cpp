/* Linked with the whole of the C++ library, this is a large program. */
#include <iostream>

int main()
{
	std::cout << "hello\n";
}
