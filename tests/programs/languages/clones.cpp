/* Functions with the symbols that GCC and LLVM give to their copies of a function. */
#define CLONE(name, symbol)          \
	void name() __asm__(symbol); \
	void name()                  \
	{                            \
	}

CLONE(part, "scan.part.0")
CLONE(twice, "scan.constprop.0.isra.0")
CLONE(gcc_lto, "scan.lto_priv.1")
CLONE(llvm_lto, "scan.llvm.123456")
CLONE(parallel, "scan._omp_fn.0")
CLONE(nested, "scan.3")
CLONE(mangled, "_ZN4text4scanEi.isra.0")

int main()
{
	return 0;
}
