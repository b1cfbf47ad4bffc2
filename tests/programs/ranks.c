/* Every rank does the same in prepare(). In solve(), the last does four times as much. */
#include <openmpi/mpi.h>

#include "record/burn.h"

static APART void prepare(void)
{
	BURN(100);
}

static APART void solve(double milliseconds)
{
	BURN(milliseconds);
}

int main(int argc, char **argv)
{
	int rank, size;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	prepare();
	solve(rank == size - 1 ? 400 : 100);
	MPI_Barrier(MPI_COMM_WORLD);
	return MPI_Finalize();
}
