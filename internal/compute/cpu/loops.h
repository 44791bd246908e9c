// Every kernel, compiled once for each instruction set.
#include "loop_pixel.h"
#include "loop_noise.h"
#include "loop_tv.h"
#include "loop_linear.h"
#include "loop_restrict.h"
#include "loop_seidel.h"
#include "loop_scale.h"
#include "loop_point.h"
#include "loop_flow.h"
#include "loop_eigen.h"
#include "loop_temporal.h"
#include "loop_dct.h"

const Kernels KERNELS = {
    .copy = copy_tile,
    .mix = mix_tile,
    .bin_noise = bin_noise_tile,
    .noise_from_histogram = reduce_noise_tile,
    .smooth_tv = smooth_tv_tile,
    .freeze_tv = freeze_tv_tile,
    .restrict_tv = restrict_tv_tile,
    .relax = relax_tile,
    .restrict_system = restrict_tile,
    .seidel_start = seidel_start_tile,
    .seidel_rows = seidel_rows_tile,
    .seidel_front = seidel_front_tile,
    .halve = halve_tile,
    .blur = blur_tile,
    .resample = resample_tile,
    .median = median_tile,
    .warp = warp_tile,
    .estimate_light = estimate_light_tile,
    .refine = refine_tile,
    .search = search_tile,
    .motion_tensors = motion_tensors_tile,
    .jacobi_flow = jacobi_flow_tile,
    .wheel = wheel_tile,
    .arrows = arrows_tile,
    .shrink = shrink_tile,
    .project = project_tile,
    .measure_blocks = measure_blocks_tile,
    .map_noise = map_noise_tile,
    .accumulate = accumulate_tile,
    .filter_dct = filter_dct_tile,
};
