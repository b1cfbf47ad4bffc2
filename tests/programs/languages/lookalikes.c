/* C functions with names that Ada, Fortran, OCaml and GHC could have made. */
#define DEFINE(name)    \
	void name(void) \
	{               \
	}

DEFINE(list__append)
DEFINE(solve_)
DEFINE(camlList__iter_12)
DEFINE(Main_loop_info)
DEFINE(stg_spin)

int main(void)
{
	return 0;
}
