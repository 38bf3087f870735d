! flang hands a loop's body to the device's runtime. The record has what that body writes, so a link
! step that keeps the array also downloads it.
!
! REQUIRES: x86_64
! DEFINE: %{flang} = flang -O3 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -flto
! DEFINE: %{link} = %{flang} %libomp -fuse-ld=lld -Xoffload-linker %t.runtime.o \
! DEFINE:   -Wl,--load-pass-plugin=%plugin
!
! RUN: flang -O3 -fopenmp --offload-arch=gfx90a -nogpulib -fpass-plugin=%plugin \
! RUN:   -c %S/Inputs/bump.f90 -o %t.amdgcn.o
! RUN: llvm-strings %t.amdgcn.o | FileCheck %s --check-prefix=RECORD
! RECORD: __ferrite_writes2_{{[0-9]+}}_p1_k
!
! RUN: clang -O1 -fPIC -c %S/Inputs/device-runtime.c -o %t.runtime.o
! RUN: %{flang} -fpass-plugin=%plugin -c %S/Inputs/bump.f90 -o %t.bump.o
! RUN: %{link} -fpass-plugin=%plugin %t.bump.o %s -o %t
! RUN: env LIBOMPTARGET_INFO=32 %t 2>&1 | FileCheck %s
! CHECK-COUNT-2: Size=2400000
! CHECK-NOT: Size=2400000
! CHECK: 3000000.
!
! A record of the first version may lack a write. It is not trusted.
! RUN: llvm-dis %t.bump.o -o - | sed -E 's/writes2_([0-9]+)_p1_/writes1_\1_p2_/g' > %t.old.ll
! RUN: grep -q __ferrite_writes1_ %t.old.ll && llvm-as %t.old.ll -o %t.old.o
! RUN: %{link} -fpass-plugin=%plugin %t.old.o %s -o %t.old
! RUN: env LIBOMPTARGET_INFO=32 %t.old 2>&1 | FileCheck %s

program main
  integer, parameter :: n = 300000
  real(8), save :: a(n)
  integer :: s
  a = 0
  do s = 1, 10
    call bump(a, n)
  end do
  print *, sum(a)
end
