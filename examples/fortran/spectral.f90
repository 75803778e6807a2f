! A spectral-element code that keeps its own mesh, numbering, arrays and communicator, and lets
! Elstar apply and solve its Laplacian. It checks both against closed forms.
!
!     mpifort spectral.f90 $(pkg-config --cflags --libs elstar-fortran) -o spectral
!     mpirun -n 3 ./spectral

! The code's own part: a quarter of a thick pipe, 1 < r < 2 and 0 < z < 1, in slices of the angle.
module pipe
    use, intrinsic :: iso_fortran_env, only: int64, real64
    implicit none
    real(real64), parameter :: pi = acos(-1.0_real64)
    integer, parameter :: degree = 7, lx = degree + 1
    integer, parameter :: across(3) = [2, 7, 2] ! elements along r, the angle and z
    real(real64), parameter :: corner(3) = [1, 0, 0], extent(3) = [1.0_real64, pi / 2, 1.0_real64]

    ! This rank's share. Everything counts from 1.
    integer :: element_count, node_count
    integer, allocatable :: node_of(:, :, :, :)         ! (lx, lx, lx, element)
    integer(int64), allocatable :: global_of(:)         ! (node), the same on all ranks that have it
    real(real64), allocatable :: factors(:, :, :, :, :) ! (lx, lx, lx, direction, element)
    real(real64), allocatable :: x(:, :)                ! (axis, node)
    logical, allocatable :: on_wall(:)                  ! (node)

contains

    subroutine make_mesh(rank, rank_count, points, weights)
        integer, intent(in) :: rank, rank_count
        real(real64), intent(in) :: points(lx), weights(lx)
        integer :: first, own(3), lines(3), all_lines(3), cell(3), place(3), e, i, j, k, node
        real(real64) :: half(3), at(3)

        first = rank * across(2) / rank_count
        own = [across(1), (rank + 1) * across(2) / rank_count - first, across(3)]
        lines = merge(own * degree + 1, 0, own > 0)
        all_lines = across * degree + 1
        element_count = product(own)
        node_count = product(lines)
        allocate (node_of(lx, lx, lx, element_count), factors(lx, lx, lx, 3, element_count))
        allocate (global_of(node_count), x(3, node_count), on_wall(node_count))
        half = extent / across / 2
        do e = 1, element_count
            cell = mod((e - 1) / [1, own(1), own(1) * own(2)], own)
            do k = 1, lx
                do j = 1, lx
                    do i = 1, lx
                        place = cell * degree + [i, j, k] - 1
                        node = 1 + place(1) + lines(1) * (place(2) + lines(2) * place(3))
                        node_of(i, j, k, e) = node
                        place(2) = place(2) + first * degree
                        global_of(node) = &
                            1 + place(1) + all_lines(1) * (place(2) + all_lines(2) * place(3))
                        on_wall(node) = any(place == 0 .or. place == all_lines - 1)
                        at = corner + half * (2 * (cell + [0, first, 0]) + 1 + points([i, j, k]))
                        x(:, node) = [at(1) * cos(at(2)), at(1) * sin(at(2)), at(3)]
                        ! The mesh's lines cross at right angles, so three factors suffice.
                        factors(i, j, k, :, e) = product(weights([i, j, k]) * half) * at(1) / &
                                                 (half * [1.0_real64, at(1), 1.0_real64])**2
                    end do
                end do
            end do
        end do
    end subroutine
end module

! The part that talks to Elstar.
module laplacian
    use, intrinsic :: iso_c_binding
    use elstar
    use pipe
    implicit none
    private
    public :: set_up, apply, solve, tear_down

    ! The physics is C, which Elstar compiles for each CPU and GPU.
    character(*), parameter :: physics = &
        '#include <elstar/qfunction.h>' // new_line('a') // &
        'ELSTAR_QFUNCTION(diffuse)(void *context, int n, const elstar_scalar *const *in,' // &
        '                          elstar_scalar *const *out)' // &
        '{' // &
        '    for (int i = 0; i < 3 * n; i++)' // &
        '        out[0][i] = in[0][i] * in[1][i];' // &
        '    return 0;' // &
        '}'

    type(elstar_runtime) :: runtime
    type(elstar_layout) :: layout
    type(elstar_operator) :: op

contains

    subroutine set_up(communicator)
        integer, intent(in) :: communicator
        type(elstar_team) :: team
        type(elstar_partition) :: elements

        call elstar_team_create_fortran(communicator, team)
        call elstar_runtime_create(elstar_runtime_options(team=team), runtime)
        call elstar_partition_create(runtime, elstar_partition_options( &
            cell_count=element_count, nodes=[node_of - 1], nodes_per_cell=lx**3, &
            global_nodes=global_of), elements)
        call elstar_layout_create(elements, elstar_layout_options( &
            node_count=node_count, nodes=[node_of - 1], nodes_per_cell=lx**3, &
            global_nodes=global_of), layout)
        call make_operator(elements)
        call elstar_partition_destroy(elements)
        call elstar_team_destroy(team)
    end subroutine

    subroutine make_operator(elements)
        type(elstar_partition), intent(in) :: elements
        type(elstar_restriction) :: at_nodes, at_points
        type(elstar_layout) :: factor_layout
        type(elstar_vector) :: stored
        type(elstar_basis) :: basis
        type(elstar_qfunction) :: diffuse
        type(elstar_field) :: gradient

        call elstar_restriction_create(layout, elstar_restriction_options( &
            nodes=[node_of - 1], nodes_per_element=lx**3, &
            constrained=merge(1_c_int8_t, 0_c_int8_t, on_wall)), at_nodes)
        call elstar_basis_create(runtime, elstar_basis_options( &
            dimension=3, nodes=lx, points=lx, quadrature=ELSTAR_GAUSS_LOBATTO), basis)
        gradient = elstar_field(mode=ELSTAR_GRADIENT, restriction=at_nodes, basis=basis)

        ! C's [element][component][point] is Fortran's (point, component, element).
        call elstar_restriction_create_strided(elements, elstar_strided_options( &
            nodes_per_element=lx**3, components=3), at_points)
        call elstar_restriction_layout(at_points, factor_layout)
        call elstar_vector_create(factor_layout, stored)
        call elstar_vector_write(stored, size(factors, kind=c_int64_t), factors)

        call elstar_qfunction_create(runtime, &
            elstar_qfunction_options(name='diffuse', source=physics), diffuse)
        call elstar_operator_create(diffuse, op)
        call elstar_operator_add_input(op, elstar_field(restriction=at_points, vector=stored))
        call elstar_operator_add_input(op, gradient)
        call elstar_operator_add_output(op, gradient)

        ! The operator keeps what it needs.
        call elstar_qfunction_destroy(diffuse)
        call elstar_vector_destroy(stored)
        call elstar_basis_destroy(basis)
        call elstar_restriction_destroy(at_points)
        call elstar_restriction_destroy(at_nodes)
    end subroutine

    ! w = A u without the wall's condition, summed over elements and ranks; energy = u . w
    subroutine apply(u, w, energy)
        real(c_double), intent(inout), target :: u(node_count), w(node_count)
        real(c_double), intent(out) :: energy
        type(elstar_vector) :: lent_u, lent_w

        call elstar_vector_borrow(layout, c_loc(u), lent_u)
        call elstar_vector_borrow(layout, c_loc(w), lent_w)
        call elstar_operator_apply_unconstrained(op, lent_u, lent_w)
        call elstar_vector_dot(lent_u, lent_w, energy)
        call elstar_vector_give_back(lent_u)
        call elstar_vector_give_back(lent_w)
    end subroutine

    ! Finds the harmonic function that has u's values on the wall.
    subroutine solve(u, iterations)
        real(c_double), intent(inout), target :: u(node_count)
        integer, intent(out) :: iterations
        type(elstar_vector) :: lent, b
        type(elstar_cg_result) :: outcome

        call elstar_vector_borrow(layout, c_loc(u), lent)
        call elstar_vector_create(layout, b)
        call elstar_operator_lift(op, lent, b)
        call elstar_cg_solve(elstar_cg_options(op=op, jacobi=.true., tolerance=1d-12), &
                             b, lent, outcome)
        call elstar_vector_give_back(lent)
        call elstar_vector_destroy(b)
        iterations = int(outcome%iterations)
    end subroutine

    subroutine tear_down()
        call elstar_operator_destroy(op)
        call elstar_layout_destroy(layout)
        call elstar_runtime_destroy(runtime)
    end subroutine
end module

program spectral
    use mpi_f08
    use elstar, only: elstar_rule_evaluate, ELSTAR_GAUSS_LOBATTO
    use pipe
    use laplacian
    implicit none
    type(MPI_Comm) :: communicator
    integer :: threading, rank, rank_count, iterations
    real(real64) :: points(lx), weights(lx), energy
    real(real64), allocatable :: u(:), w(:), exact(:)
    logical :: good = .true.

    call MPI_Init_thread(MPI_THREAD_MULTIPLE, threading)
    call MPI_Comm_dup(MPI_COMM_WORLD, communicator)
    call MPI_Comm_rank(communicator, rank)
    call MPI_Comm_size(communicator, rank_count)
    call elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, lx, points, weights)
    call make_mesh(rank, rank_count, points, weights)
    call set_up(communicator%MPI_VAL)
    if (rank == 0) print '(a, t32, i0)', 'ranks', rank_count

    ! This has |grad u|^2 = 14 in a volume of 3 pi / 4, and its Laplacian is zero.
    u = x(1, :) + 2 * x(2, :) + 3 * x(3, :)
    allocate (w(node_count))
    call apply(u, w, energy)
    call check('error of the energy', [energy / (14 * 3 * pi / 4) - 1])
    call check('largest inner entry of A u', pack(w, .not. on_wall))

    exact = exp(0.6_real64 * x(1, :) + 0.8_real64 * x(2, :)) * cos(x(3, :))
    u = merge(exact, 0.0_real64, on_wall)
    call solve(u, iterations)
    if (rank == 0) print '(a, t32, i0)', 'iterations', iterations
    call check('largest error of the solution', u - exact)

    call tear_down()
    call MPI_Comm_free(communicator)
    call MPI_Finalize()
    deallocate (u, w, exact)
    if (.not. good) error stop 'an error is too large'

contains

    subroutine check(what, errors)
        character(*), intent(in) :: what
        real(real64), intent(in) :: errors(:)
        real(real64) :: largest
        ! A NaN fails the comparison, and so counts as huge.
        largest = maxval(merge(abs(errors), huge(largest), abs(errors) < huge(largest)))
        call MPI_Allreduce(MPI_IN_PLACE, largest, 1, MPI_DOUBLE_PRECISION, MPI_MAX, communicator)
        if (rank == 0) print '(a, t31, es8.1)', what, largest
        good = good .and. largest < 1d-9
    end subroutine
end program
