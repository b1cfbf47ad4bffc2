/* Runs its argument in the Duktape interpreter. */
#include <duktape.h>

int main(int argc, char **argv)
{
	return argc != 2 || duk_peval_string(duk_create_heap_default(), argv[1]) != 0;
}
