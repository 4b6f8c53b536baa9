/* Twice spawns three ranks of the command in its arguments, which is to be this program again.
 * Those call MPI_Barrier, and their parents do not. */
#include <mpi.h>

int main(int count, char **arguments) {
    MPI_Comm other;
    MPI_Init(&count, &arguments);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Comm_disconnect(&other);
    } else {
        for (int i = 0; i < 2; i++) {
            MPI_Comm_spawn("env", arguments + 1, 3, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                           MPI_ERRCODES_IGNORE);
            MPI_Comm_disconnect(&other);
        }
    }
    return MPI_Finalize();
}
