// DEFINE: %{expand} = nttc-opt --zq-expand --zq-prove-ranges | FileCheck %s --check-prefix
// RUN: sed s/STRATEGY/split/ %s | %{expand} SPLIT
// RUN: sed s/STRATEGY/barrett/ %s | %{expand} BARRETT
// RUN: sed s/STRATEGY/montgomery/ %s | %{expand} MONTGOMERY
// RUN: sed s/STRATEGY/lut/ %s | %{expand} LUT
// RUN: sed s/STRATEGY/lut-fold/ %s | %{expand} FOLD
// RUN: sed s/STRATEGY/sams2/ %s | %{expand} SAMS2
// RUN: sed s/STRATEGY/lut/ %s | sed s/7681/40961/ | not nttc-opt --zq-expand 2>&1 | FileCheck %s --check-prefix WIDE

// 1000 * 2^8 and 1000 * 2^16 modulo q, and then the high byte of q.
// SPLIT-DAG: zq.constant 2527
// SPLIT-DAG: zq.constant 1708
// SPLIT: zq.routine "multiply by a twiddle (split)"
// SPLIT: zq.constant 30

// floor(1000 * 2^16 / q).
// BARRETT: zq.constant 8532
// BARRETT: zq.shr %{{.*}}, 16

// 1000 * 2^13 modulo q, and -1 / q modulo 2^13.
// MONTGOMERY: zq.constant 4054
// MONTGOMERY: zq.constant 7679
// MONTGOMERY: zq.shr %{{.*}}, 13

// LUT: zq.lookup "times_2_16"[%{{.*}}] [0, 4088, 495,
// LUT: zq.lookup "combined"

// FOLD: zq.lookup "times_2_16"
// FOLD: zq.constant 511

// SAMS2: zq.shr %{{.*}}, 13
// SAMS2: zq.shr %{{.*}}, 17

// WIDE: error: no strategy 'lut' applies to q = 40961

func.func @multiply(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 16383>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 7681, strategy = "STRATEGY", width = 2>} {
  %y = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %w = zq.twiddle[] [1000]
  %t = zq.mul_twiddle %y, %w for <0, 16383>
  return
}
