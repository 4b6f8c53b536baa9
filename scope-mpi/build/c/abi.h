/* mpi.h, and what the wrappers miss in it under the standard ABI of MPI 5. */

#ifndef SCOPE_MPI_ABI_H
#define SCOPE_MPI_ABI_H

#include <mpi.h>

#if defined MPI_ABI_VERSION && MPI_ABI_VERSION > 0
#include <string.h>

#define STANDARD_ABI 1

/* That ABI leaves Fortran out of the header. A Fortran handle is the C one as an integer, and a
 * status is the same eight integers in both languages. */
#define MPI_Fint int
#define PMPI_Comm_f2c PMPI_Comm_fromint
#define PMPI_Errhandler_f2c PMPI_Errhandler_fromint
#define PMPI_File_f2c PMPI_File_fromint
#define PMPI_Group_f2c PMPI_Group_fromint
#define PMPI_Info_f2c PMPI_Info_fromint
#define PMPI_Message_f2c PMPI_Message_fromint
#define PMPI_Op_f2c PMPI_Op_fromint
#define PMPI_Request_f2c PMPI_Request_fromint
#define PMPI_Type_f2c PMPI_Type_fromint
#define PMPI_Win_f2c PMPI_Win_fromint
#define PMPI_Status_f2c(fortran, c) memcpy(c, fortran, sizeof(MPI_Status))
#else
#define STANDARD_ABI 0
#endif

#endif
