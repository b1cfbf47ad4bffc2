// Code in the places where compilers nest it: namespaces, local classes and lambdas.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <vector>

namespace shapes
{
namespace
{
struct Ruler {
	int measure(int size) const;
};

inline int Ruler::measure(int size) const
{
	return [](volatile int twice) { return twice / 2; }(size * 2);
}
} // namespace

__attribute__((noinline)) int largest(std::vector<int> &sizes)
{
	struct Local {
		__attribute__((noinline)) static int check(int size)
		{
			if (size < 0)
				throw std::range_error("negative");
			return size;
		}
	};
	std::sort(sizes.begin(), sizes.end(), [](int a, int b) { return a > b; });
	std::map<int, int> counts;
	for (int size : sizes)
		counts[Local::check(Ruler().measure(size))]++;
	return counts.rbegin()->first;
}
} // namespace shapes

int main(int argc, char **)
{
	std::vector<int> sizes(argc, 1);
	try {
		return shapes::largest(sizes) - 1;
	} catch (const std::exception &) {
		return 1;
	}
}
