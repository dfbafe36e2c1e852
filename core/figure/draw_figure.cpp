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
    // A tall stack leaves room for a heat map below the image. One that must have it puts it below both.
    constexpr double least_heat_map = 110;
    constexpr double wide_heat_map = 180;
    const Box heat_map =
        traces.stacks_all()
            ? Box{{margin, margin + image.height() + gap}, {margin + image.width(), bottom}}
            : Box{{margin, bottom + margin}, {width - margin - gap, bottom + margin + wide_heat_map}};
    const bool has_heat_map =
        figure.owners.size() > TracesPanel::stacked_of_many && heat_map.height() >= least_heat_map;
    const auto draw = [&](Canvas& canvas) {
        image.draw(canvas, {margin, margin}, traces.stacked_rois());
        traces.draw(canvas, {{margin + image.width() + gap, margin}, {width - margin, bottom}});
        if (has_heat_map) traces.draw_heat_map(canvas, heat_map);
    };
    const double height = heat_map.max.y + margin;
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
