! Passes each kind of argument, member and callback through the Fortran module. It compiles no
! kernel of its own. With an argument, it makes a call fail without asking for the status.
module callbacks
    use, intrinsic :: iso_c_binding
    use elstar
    implicit none
contains
    function triple(data, x, y) result(status) bind(c)
        type(c_ptr), value :: data
        type(elstar_vector), value :: x, y
        integer(c_int) :: status
        integer, pointer :: calls
        call c_f_pointer(data, calls)
        calls = calls + 1
        call elstar_vector_axpby(3d0, x, 0d0, y, stat=status)
    end function

    subroutine stretch(data, point) bind(c)
        type(c_ptr), value :: data
        real(c_double), intent(inout) :: point(*)
        point(2) = 5 * point(2)
    end subroutine

    subroutine add_heights(data, view) bind(c)
        type(c_ptr), value :: data
        type(elstar_node_view), intent(in) :: view
        real(c_double), pointer :: sums(:)
        call c_f_pointer(data, sums, [2])
        sums(view%group + 1) = sums(view%group + 1) + view%place(2)
    end subroutine

    function square(context, n, in, out) result(status) bind(c)
        type(c_ptr), value :: context
        integer(c_int), value :: n
        type(c_ptr), intent(in) :: in(*), out(*)
        integer(c_int) :: status
        real(c_double), pointer :: factor, u(:), v(:)
        call c_f_pointer(context, factor)
        call c_f_pointer(in(1), u, [n])
        call c_f_pointer(out(1), v, [n])
        v = factor * u**2
        status = 0
    end function
end module

program calls
    use callbacks
    implicit none
    type(elstar_runtime) :: runtime
    type(elstar_mesh) :: mesh
    integer :: case_count = 0, failures = 0

    if (command_argument_count() > 0) call elstar_mesh_read_gmsh('missing.msh', mesh=mesh)
    call elstar_runtime_create(elstar_runtime_options(devices='cpu   '), runtime)
    call statuses_and_strings()
    call vectors_and_numbers()
    call a_callback_as_operator()
    call lists_of_types_and_names()
    call callbacks_of_meshes()
    call a_qfunction_in_fortran()
    call elstar_runtime_destroy(runtime)
    call expect('destroying_clears_the_handle', .not. c_associated(runtime%address))
    print '(a, i0)', '1..', case_count
    if (failures > 0) error stop 1

contains

    subroutine expect(what, holds)
        character(*), intent(in) :: what
        logical, intent(in) :: holds
        case_count = case_count + 1
        if (.not. holds) failures = failures + 1
        print '(2a, i0, 2a)', trim(merge('ok    ', 'not ok', holds)), ' ', case_count, ' - ', what
    end subroutine

    logical function near(a, b)
        real(c_double), intent(in) :: a(:), b(:)
        near = all(abs(a - b) < 1d-12)
    end function

    subroutine statuses_and_strings()
        type(elstar_device_info) :: device
        integer :: status
        call elstar_mesh_read_gmsh('missing.msh', mesh=mesh, stat=status)
        call expect('a_status_is_returned', status == ELSTAR_ERROR_FILE)
        call expect('a_message_is_a_string', index(elstar_error_message(), 'missing.msh') > 0)
        call elstar_mesh_read_gmsh(mesh=mesh, stat=status)
        call expect('a_needed_argument_is_missed', status == ELSTAR_ERROR_ARGUMENT)
        call elstar_runtime_describe_device(runtime, 0, device)
        call expect('a_description_has_strings', device%name == 'cpu0' .and. &
                    len(device%name) == 4 .and. len(device%uuid) == 0 .and. device%cuda_ordinal == -1)
    end subroutine

    subroutine vectors_and_numbers()
        real(c_double), target :: own(2, 2)
        real(c_double) :: got(2)
        type(elstar_layout) :: layout
        type(elstar_vector) :: x, y
        type(elstar_number) :: dots(2)
        own = 7
        call elstar_layout_create_plain(runtime, 4_c_int64_t, ELSTAR_DOUBLE, layout)
        call elstar_vector_create(layout, x)
        call elstar_vector_write(x, 4_c_int64_t, reshape([1d0, 2d0, 3d0, 4d0], [2, 2]))
        call elstar_vector_borrow(layout, c_loc(own), y)
        call elstar_number_create(runtime, 0d0, dots(1))
        call elstar_number_create(runtime, 0d0, dots(2))
        call elstar_vector_dots(2, [x, x], [x, y], dots)
        call elstar_number_read(dots(1), got(1))
        call elstar_number_read(dots(2), got(2))
        call expect('handles_go_in_arrays', near(got, [30d0, 70d0]))
        call elstar_vector_update(elstar_factor(3d0, dots(2), dots(1)), x, elstar_factor(-1d0), y)
        call elstar_vector_give_back(y)
        call expect('a_lent_array_has_the_result', near([own], [0d0, 7d0, 14d0, 21d0]))
        call elstar_number_destroy(dots(1))
        call elstar_number_destroy(dots(2))
        call elstar_vector_destroy(x)
        call elstar_layout_destroy(layout)
    end subroutine

    subroutine a_callback_as_operator()
        integer, target :: applications
        real(c_double) :: total
        type(elstar_layout) :: layout
        type(elstar_vector) :: b, x
        type(elstar_cg_options) :: options
        type(elstar_cg_result) :: outcome
        applications = 0
        call elstar_layout_create_plain(runtime, 5_c_int64_t, ELSTAR_DOUBLE, layout)
        call elstar_vector_create(layout, b)
        call elstar_vector_create(layout, x)
        call elstar_vector_fill(b, 6d0)
        options%apply => triple
        options%data = c_loc(applications)
        call elstar_cg_solve(options, b, x, outcome)
        call elstar_vector_sum(x, total)
        call expect('a_callback_calls_the_library', &
                    near([total], [10d0]) .and. applications > 0 .and. outcome%iterations > 0)
        call elstar_vector_destroy(x)
        call elstar_vector_destroy(b)
        call elstar_layout_destroy(layout)
    end subroutine

    ! Two squares side by side, with the nodes 1 2 3 below 4 5 6.
    subroutine lists_of_types_and_names()
        type(elstar_mesh_options) :: options
        type(elstar_space) :: space
        type(elstar_region) :: region
        type(elstar_space_info) :: info
        type(elstar_region_info) :: sides
        options = elstar_mesh_options(dimension=2, node_count=6, cell_count=2, group_count=2)
        options%coordinates = [0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1]
        options%cells = [1, 2, 4, 5, 2, 3, 5, 6] - 1
        allocate (options%groups(2))
        options%groups(1) = elstar_mesh_group(name='in', number=1, count=1, cells=[0], sides=[0])
        options%groups(2) = elstar_mesh_group('floor', 2, 2, [0, 1], [2, 2])
        call elstar_mesh_create(options, mesh)
        call elstar_space_create(runtime, mesh, elstar_space_options(degree=2, kind=ELSTAR_VECTOR_), space)
        call elstar_space_constrain_groups(space, 2, ['in   ', 'floor'], ELSTAR_ALL_COMPONENTS)
        call elstar_space_describe(space, info)
        call expect('groups_go_in_lists', info%length == 30 .and. info%total_constrained_count == 14)
        call elstar_region_create(space, &
            elstar_region_options(boundary=.true., excluded_count=2, excluded=['in   ', 'floor']), region)
        call elstar_region_describe(region, sides)
        call expect('names_go_in_a_member', sides%element_count == 3)
        call expect('handles_come_in_a_member', c_associated(sides%blocks(1)%address, region%address))
        call elstar_region_destroy(region)
        call elstar_space_destroy(space)
        call elstar_mesh_destroy(mesh)
    end subroutine

    subroutine callbacks_of_meshes()
        real(c_double), target :: heights(2)
        type(elstar_space) :: space
        heights = 0
        call elstar_mesh_create_box(elstar_box_options(dimension=2, cells=[1, 1, 0], map=stretch), mesh)
        call elstar_space_create(runtime, mesh, elstar_space_options(degree=1), space)
        call elstar_space_visit_nodes(space, .true., 2, ['xmin', '    '], add_heights, c_loc(heights))
        call expect('a_callback_gets_a_type_and_blanks_are_null', near(heights, [5d0, 20d0]))
        call elstar_space_destroy(space)
        call elstar_mesh_destroy(mesh)
    end subroutine

    subroutine a_qfunction_in_fortran()
        real(c_double), target :: factor
        real(c_double) :: got(3)
        character(:), allocatable :: reason
        integer(c_int) :: graph
        type(elstar_partition) :: cells
        type(elstar_restriction) :: points
        type(elstar_layout) :: layout
        type(elstar_qfunction) :: qfunction
        type(elstar_operator) :: op
        type(elstar_vector) :: x, y
        factor = 10
        call elstar_partition_create(runtime, elstar_partition_options(cell_count=3), cells)
        call elstar_restriction_create_strided(cells, elstar_strided_options(nodes_per_element=1), points)
        call elstar_restriction_layout(points, layout)
        call elstar_qfunction_create(runtime, &
            elstar_qfunction_options(name='square', function=square), qfunction)
        call elstar_qfunction_set_context(qfunction, c_loc(factor), c_sizeof(factor))
        call elstar_operator_create(qfunction, op)
        call elstar_operator_add_input(op, elstar_field(restriction=points))
        call elstar_operator_add_output(op, elstar_field(restriction=points))
        call elstar_operator_prepare(op, graph, reason)
        call expect('a_string_is_a_result', graph == ELSTAR_GRAPH_STAGED .and. index(reason, 'source') > 0)
        call elstar_vector_create(layout, x)
        call elstar_vector_create(layout, y)
        call elstar_vector_write(x, 3_c_int64_t, [1d0, 2d0, 3d0])
        call elstar_operator_apply(op, x, y)
        call elstar_vector_read(y, 3_c_int64_t, got)
        call expect('a_qfunction_may_be_fortran', near(got, [10d0, 40d0, 90d0]))
        call elstar_vector_destroy(y)
        call elstar_vector_destroy(x)
        call elstar_operator_destroy(op)
        call elstar_qfunction_destroy(qfunction)
        call elstar_restriction_destroy(points)
        call elstar_partition_destroy(cells)
    end subroutine
end program
