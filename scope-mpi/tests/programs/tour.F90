! A tour of MPI on 4 ranks that checks its own results. tour.c does the same in C.
! It is compiled once for each binding; with F08, no call but the failing one has an ierror.
#ifdef F08
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name) type(MPI_Status) :: name(2)
#define FIELD(status, field) status%field
#define IERR
#define ONLY_IERR
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name) integer :: name(MPI_STATUS_SIZE, 2)
#define FIELD(status, field) status(field)
#define IERR , ierr
#define ONLY_IERR ierr
#endif

module tour
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if !defined(F08) && !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: rank, next, previous, ierr
  integer, asynchronous :: sent(8), got(8)

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, 'wrong on rank', rank, ': ', what
    error stop 1
  end subroutine

  subroutine strided_and_derived()
    HANDLE(MPI_Datatype) :: every_other
    HANDLE(MPI_Request) :: requests(2)

    got = 0
    call MPI_Sendrecv(sent(1:8:2), 4, MPI_INTEGER, next, 1, got, 8, MPI_INTEGER, &
                      MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE IERR)
    call check(all(got(1:5) == [10*previous + [1, 3, 5, 7], 0]), 'strided array')

    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, every_other IERR)
    call MPI_Type_commit(every_other IERR)
    got = 0
    call MPI_Irecv(got, 1, every_other, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, requests(1) IERR)
    call MPI_Isend(sent, 1, every_other, next, 2, MPI_COMM_WORLD, requests(2) IERR)
    call MPI_Type_free(every_other IERR)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE IERR)
    call check(all(got(1:3) == [10*previous + 1, 0, 10*previous + 3]), 'derived type')
  end subroutine

  subroutine other_communicators()
    HANDLE(MPI_Comm) :: pair, across
    HANDLE(MPI_Request) :: request
    STATUS(status)
    integer :: own

    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), -rank, pair IERR)
    call MPI_Comm_rank(pair, own IERR)
    call MPI_Issend(sent, 1, MPI_INTEGER, 1 - own, 3, pair, request IERR)
    call MPI_Probe(MPI_ANY_SOURCE, 3, pair, MPI_STATUS_IGNORE IERR)
    call MPI_Recv(got, 8, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, pair, status IERR)
    call MPI_Wait(request, MPI_STATUS_IGNORE IERR)
    call check(FIELD(status, MPI_SOURCE) == 1 - own .and. FIELD(status, MPI_TAG) == 3, 'status')

    call MPI_Intercomm_create(pair, 0, MPI_COMM_WORLD, 3 - mod(rank, 2), 99, across IERR)
    got(1) = rank
    call MPI_Sendrecv_replace(got, 1, MPI_INTEGER, own, 4, own, 4, across, status IERR)
    call check(got(1) == ieor(rank, 1), 'intercommunicator')
    call MPI_Comm_free(across IERR)
    call MPI_Comm_free(pair IERR)
  end subroutine

  subroutine persistent_requests()
    HANDLE(MPI_Request) :: requests(2)
    STATUSES(statuses)
    integer :: index, indices(2), completed, round
    logical :: done

    call MPI_Send_init(sent, 2, MPI_INTEGER, next, 5, MPI_COMM_WORLD, requests(1) IERR)
    call MPI_Recv_init(got, 8, MPI_INTEGER, previous, 5, MPI_COMM_WORLD, requests(2) IERR)
    do round = 1, 5
      got = 0
      call MPI_Startall(2, requests IERR)
      done = .false.
      do while (.not. done)
        select case (round)
        case (1)
          call MPI_Waitany(2, requests, index, MPI_STATUS_IGNORE IERR)
          done = index < 0
        case (2)
          call MPI_Waitsome(2, requests, completed, indices, MPI_STATUSES_IGNORE IERR)
          done = completed == MPI_UNDEFINED
        case (3)
          call MPI_Testany(2, requests, index, done, MPI_STATUS_IGNORE IERR)
          done = done .and. index < 0
        case (4)
          call MPI_Testsome(2, requests, completed, indices, statuses IERR)
          done = completed == MPI_UNDEFINED
        case (5)
          call MPI_Testall(2, requests, done, statuses IERR)
        end select
      end do
      call check(got(2) == 10*previous + 2, 'persistent request')
    end do
    call MPI_Wait(requests(2), MPI_STATUS_IGNORE IERR)
    call MPI_Request_free(requests(1) IERR)
    call MPI_Request_free(requests(2) IERR)
  end subroutine

  subroutine other_modes()
    integer, save, asynchronous :: space(1000)
    HANDLE(MPI_Message) :: message
    HANDLE(MPI_Request) :: request
    logical :: done

    call MPI_Buffer_attach(space, 4000 IERR)
    call MPI_Bsend(sent, 5, MPI_INTEGER, next, 6, MPI_COMM_WORLD IERR)
    call MPI_Mprobe(previous, 6, MPI_COMM_WORLD, message, MPI_STATUS_IGNORE IERR)
    call MPI_Mrecv(got, 8, MPI_INTEGER, message, MPI_STATUS_IGNORE IERR)
    call check(got(5) == 10*previous + 5, 'matched receive')

    call MPI_Irecv(got, 8, MPI_INTEGER, previous, 7, MPI_COMM_WORLD, request IERR)
    call MPI_Barrier(MPI_COMM_WORLD IERR)
    call MPI_Rsend(sent, 6, MPI_INTEGER, next, 7, MPI_COMM_WORLD IERR)
    done = .false.
    do while (.not. done)
      call MPI_Test(request, done, MPI_STATUS_IGNORE IERR)
    end do
  end subroutine

  subroutine no_messages()
    HANDLE(MPI_Request) :: request
    integer :: code

    call MPI_Send(sent, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD IERR)
    call MPI_Recv(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE IERR)
    call MPI_Irecv(got, 1, MPI_INTEGER, previous, 98, MPI_COMM_WORLD, request IERR)
    call MPI_Cancel(request IERR)
    call MPI_Wait(request, MPI_STATUS_IGNORE IERR)

    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN IERR)
    code = MPI_SUCCESS
    call MPI_Send(sent, 1, MPI_INTEGER, 77, 0, MPI_COMM_WORLD, code)
    call check(code /= MPI_SUCCESS, 'error code')
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL IERR)
  end subroutine

#ifdef F08
  subroutine bitwise_or(in_address, inout_address, length, datatype)
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    type(c_ptr), value :: in_address, inout_address
    integer, pointer :: in(:), inout(:)
#else
  subroutine bitwise_or(in, inout, length, datatype)
    integer :: in(*), inout(*)
#endif
    integer :: length
    HANDLE(MPI_Datatype) :: datatype
#ifdef F08
    call c_f_pointer(in_address, in, [length])
    call c_f_pointer(inout_address, inout, [length])
#endif
    call check(datatype == MPI_INTEGER, 'type in a reduction callback')
    inout(:length) = ior(in(:length), inout(:length))
  end subroutine

  subroutine collectives()
    HANDLE(MPI_Op) :: op
    HANDLE(MPI_Request) :: request
    HANDLE(MPI_Datatype) :: types(4)

    call MPI_Op_create(bitwise_or, .true., op IERR)
    got(1) = 2**rank
    call MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_INTEGER, op, MPI_COMM_WORLD IERR)
    call check(got(1) == 15, 'reduction callback in place')

    got(2*rank + 1:2*rank + 2) = rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, got, 2, MPI_INTEGER, MPI_COMM_WORLD IERR)
    call check(all(got == [0, 0, 1, 1, 2, 2, 3, 3]), 'gather in place')

    got = rank
    call MPI_Bcast(got(2:8:3), 3, MPI_INTEGER, 2, MPI_COMM_WORLD IERR)
    call check(all(got(1:5) == [rank, 2, rank, rank, 2]), 'strided broadcast')

    types = MPI_INTEGER
    call MPI_Alltoallw(sent, [1, 1, 1, 1], [0, 4, 8, 12], types, &
                       got, [1, 1, 1, 1], [0, 4, 8, 12], types, MPI_COMM_WORLD IERR)
    call check(all(got(1:4) == [1, 11, 21, 31] + rank), 'all to all')

    call MPI_Ireduce(sent, got, 5, MPI_INTEGER, MPI_SUM, 1, MPI_COMM_WORLD, request IERR)
    call MPI_Wait(request, MPI_STATUS_IGNORE IERR)
    call check(rank /= 1 .or. got(1) == 64, 'nonblocking reduction')
  end subroutine

  subroutine copy_plus_extra(comm, keyval, extra, in, out, flag, code)
    HANDLE(MPI_Comm) :: comm
    integer :: keyval, code
    integer(MPI_ADDRESS_KIND) :: extra, in, out
    logical :: flag
    call check(comm == MPI_COMM_WORLD .and. keyval /= MPI_KEYVAL_INVALID, 'attribute callback')
    out = in + extra
    flag = .true.
    code = MPI_SUCCESS
  end subroutine

  subroutine attributes()
    HANDLE(MPI_Comm) :: copy
    integer(MPI_ADDRESS_KIND) :: value, extra = 2
    character(MPI_MAX_OBJECT_NAME) :: name
    integer :: keyval, length
    logical :: found

    call MPI_Comm_create_keyval(copy_plus_extra, MPI_COMM_NULL_DELETE_FN, keyval, extra IERR)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, 40_MPI_ADDRESS_KIND IERR)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy IERR)
    call MPI_Comm_get_attr(copy, keyval, value, found IERR)
    call check(found .and. value == 42, 'attribute')
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found IERR)
    call check(found .and. value >= 32767 .and. value <= huge(0), 'predefined attribute')

    call MPI_Comm_set_name(copy, 'a copy' IERR)
    call MPI_Comm_get_name(copy, name, length IERR)
    call check(name == 'a copy' .and. length == 6, 'name')
  end subroutine

  subroutine window_and_file()
    integer, save, asynchronous :: exposed(4)
    HANDLE(MPI_Win) :: window
    HANDLE(MPI_File) :: file

    call MPI_Win_create(exposed, 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window IERR)
    call MPI_Win_fence(0, window IERR)
    call MPI_Put(sent, 1, MPI_INTEGER, next, 2_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window IERR)
    call MPI_Win_fence(0, window IERR)
    call check(exposed(3) == 10*previous + 1, 'put')
    call MPI_Win_free(window IERR)

    call MPI_File_open(MPI_COMM_SELF, 'data'//achar(48 + rank), MPI_MODE_CREATE + MPI_MODE_RDWR, &
                       MPI_INFO_NULL, file IERR)
    call MPI_File_write_at(file, 4_MPI_OFFSET_KIND, sent, 2, MPI_INTEGER, MPI_STATUS_IGNORE IERR)
    call MPI_File_read_at(file, 8_MPI_OFFSET_KIND, got, 1, MPI_INTEGER, MPI_STATUS_IGNORE IERR)
    call MPI_File_close(file IERR)
    call check(got(1) == sent(2), 'file')
  end subroutine
end module

program main
  use tour
  implicit none
  integer :: i

  call MPI_Init(ONLY_IERR)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank IERR)
  next = mod(rank + 1, 4)
  previous = mod(rank + 3, 4)
  sent = [(10*rank + i, i=1, 8)]
  call strided_and_derived()
  call other_communicators()
  call persistent_requests()
  call other_modes()
  call no_messages()
  call collectives()
  call attributes()
  call window_and_file()
  call MPI_Finalize(ONLY_IERR)
end program
