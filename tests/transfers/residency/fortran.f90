! Fortran's arrays stay on the device, with descriptors too, and a kernel's record says what it writes.
!
! REQUIRES: x86_64
! RUN: clang -O2 -fPIC -c %S/Inputs/flang-host-shim.c -o %t.o
! RUN: %same %s %fortran-offload -Xoffload-linker %t.o | FileCheck %s --implicit-check-not=always
! RUN: env LIBOMPTARGET_INFO=32 %t.ferrite 2>&1 | grep 'Size=[0-9]\{4\}' | FileCheck %s --check-prefix=COPIES
! RUN: env LIBOMPTARGET_INFO=32 %t.ferrite 2>&1 | grep 'Size=[0-9]\{4\}' | count 8

module fields
  real(8), allocatable :: level(:)
contains
  subroutine relax(new, old)
    real(8) :: new(:), old(:)
    ! CHECK-DAG: 'old' stays on the device across
    !$omp target teams distribute parallel do map(to: old) map(tofrom: new)
    do i = 1, size(old)
      new(i) = new(i) + old(i) / 3
    end do
  end subroutine
end module

program main
  use fields
  real(8), allocatable :: now(:), before(:), spare(:)
  real(8), pointer :: weight(:)
  real(8) :: fixed(500)
  allocate(level(200), now(300), before(300), weight(400))
  level = 1; now = 2; before = 3; weight = 4; fixed = 5
  do n = 1, 10
    ! CHECK-DAG: 'level' stays on the device across the loop (line [[@LINE-1]])
    ! CHECK-DAG: 'weight' stays on the device across the loop
    ! CHECK-DAG: 'fixed' stays on the device across the loop
    !$omp target teams distribute parallel do map(tofrom: level) map(to: weight, fixed)
    do i = 1, 200
      level(i) = level(i) + weight(i) * fixed(i)
    end do
    call relax(now, before)
    call move_alloc(now, spare); call move_alloc(before, now); call move_alloc(spare, before)
    print *, n, level(n)
    allocate(spare(n), stat=i)
    spare = n
    print *, maxval(spare), spare
    deallocate(spare, stat=i)
  end do
  print *, sum(level), sum(now), sum(before)
end program

! COPIES-DAG: host to device{{.*}}Size=1600
! COPIES-DAG: host to device{{.*}}Size=3200
! COPIES-DAG: host to device{{.*}}Size=4000
! COPIES-DAG: host to device{{.*}}Size=2400
! COPIES-DAG: host to device{{.*}}Size=2400
! COPIES-DAG: device to host{{.*}}Size=2400
! COPIES-DAG: device to host{{.*}}Size=2400
! COPIES-DAG: device to host{{.*}}Size=1520
