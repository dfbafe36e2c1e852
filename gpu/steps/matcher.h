#pragma once

#include "core/pipeline/result.h"
#include "gpu/steps/step.h"

namespace ringscope::gpu {

/// Device memory for one kernels::Match, which holds this shift until a Matcher writes to it.
cl::Buffer shift_buffer(const Device& device, double dx = 0, double dy = 0);
Shift decode_shift(const kernels::Match& match);
/// Waits for the kernels.
Shift download_shift(const Device& device, const cl::Buffer& shift);

/// Finds how far an image of floats has moved from a template, to a fraction of a pixel.
///
/// Both are band-passed, which removes noise and the uneven light that stays put, and the template is tapered
/// at its edges. Their sums of products are taken on cells of 4 x 4 pixels over the whole range, and then at
/// full size for 7 x 7 shifts around the best. The match is the peak of the polynomial through those 49
/// normalised correlations. Nothing waits for the host.
class Matcher {
public:
    Matcher(Device& device, Size size, int max_shift_px);
    static void add_memory(Size size, int max_shift_px, DeviceMemory& memory);

    /// The image is not needed after the kernels that this queues.
    void set_template(const cl::Buffer& image, EventLog& log);
    void clear_template();
    /// Writes to `shift`, which is from shift_buffer. With `may_found`, an image that has features matches a
    /// template that has none at shift 0, since it is about to become the template.
    void match(const cl::Buffer& image, const cl::Buffer& shift, EventLog& log, bool may_found = false);

private:
    /// The images of one resolution.
    struct Level {  // NOLINT(bugprone-exception-escape): as for Plane
        kernels::MatchGrid grid{};
        cl_uint blocks = 1;  ///< Of shifts, along each axis.
        cl_uint parts = 1;   ///< The tiles of the image.
        int tile_height = 0;
        cl::Buffer model;
        cl::Buffer frame;
        cl::Buffer taper;
        cl::Buffer first_middle;  ///< The middle shift of the first block.
        cl::Buffer partial_sums;
    };

    Level make_level(const kernels::MatchGrid& grid, Size area, int taper_width, int blocks,
                     int first_middle) const;
    void band_pass(const cl::Buffer& image, cl::Buffer Level::*into, EventLog& log);
    void correlate(const Level& level, EventLog& log);

    Device& device_;
    Kernel& cells_kernel_;
    Kernel& background_kernel_;
    Kernel& band_kernel_;
    Kernel& correlate_kernel_;
    Kernel& coarse_peak_kernel_;
    Kernel& fine_peak_kernel_;
    Size size_;
    int limit_;
    int reach_;  ///< Of the coarse search, in cells.
    Level coarse_;
    Level fine_;
    cl::Buffer cells_;
    cl::Buffer background_;
    cl::Buffer totals_;
};

}  // namespace ringscope::gpu
