#pragma once

#include <list>
#include <vector>

#include "core/pipeline/image_files.h"

// With several channels, a recipe's dark, flat, template and reference each hold a whole set, like a frame.

namespace ringscope {

/// Puts such images together, and keeps the newest few, so that the same parts give the same address.
class SetImages {
public:
    /// Each channel's part has that channel's size, or is a whole set, of which its area is taken.
    SharedImage composed(const std::vector<SharedImage>& parts, const Recipe& recipe);

private:
    struct Entry {
        std::vector<SharedImage> parts;
        std::vector<Rect> areas;
        SharedImage set;
    };
    std::list<Entry> entries_;
};

/// Which channel of a file with several belongs to this channel of the result.
int file_channel_for(const Settings& settings, int channel);

/// Opens a reference so that its frames are sets of `size`, like those of the source in `wanted`, whose
/// location is the reference's. The opener throws Error if the file has only one channel.
FileOpener set_file_opener(const std::function<std::unique_ptr<Source>(const SourceSettings&)>& open,
                           const SourceSettings& wanted, Size size);

}  // namespace ringscope
