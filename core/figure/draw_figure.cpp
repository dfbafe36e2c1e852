#include <algorithm>

#include "core/figure/figure.h"
#include "core/figure/image_panel.h"
#include "core/figure/traces_panel.h"
#include "core/files/output_file.h"
#include "core/files/stack_files.h"

namespace ringscope {

std::string draw_figure(const Figure& figure, const std::filesystem::path& name) {
    // In points. The page is as wide as two columns of a journal.
    constexpr double width = 180 / 25.4 * 72;
    constexpr double margin = 8;
    constexpr double gap = 14;
    const ImagePanel image(figure, figure.rois.size() <= TracesPanel::stacked_of_many ? 200 : 245);
    const TracesPanel traces(figure);
    const double bottom = margin + std::max(image.height(), traces.least_height());
    const Box heat_map{{margin, bottom + margin},
                       {width - margin, bottom + margin + TracesPanel::heat_map_height}};
    const auto draw = [&](Canvas& canvas) {
        image.draw(canvas, {margin, margin}, traces.stacked_rois());
        traces.draw(canvas, {{margin + image.width() + gap, margin}, {width - margin, bottom}});
        if (traces.needs_heat_map()) traces.draw_heat_map(canvas, heat_map);
    };
    const double height = (traces.needs_heat_map() ? heat_map.max.y : bottom) + margin;
    return extension_of(name) == ".png" ? Canvas::png(width, height, draw) : Canvas::pdf(width, height, draw);
}

void save_figure(const OutputPath& path, bool overwrite, const Figure& figure) {
    const std::string bytes = draw_figure(figure, path.name());
    OutputFile file = OutputFile::unpublished(path, overwrite);
    file.append(bytes);
    file.sync();
    file.close();
    file.publish();
}

}  // namespace ringscope
