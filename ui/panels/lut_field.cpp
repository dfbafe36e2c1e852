#include "ui/panels/lut_field.h"

#include "core/settings/merged_channels.h"
#include "core/settings/per_channel.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

std::vector<ListEntry> lut_entries(Workspace& workspace, int channel) {
    LiveModel& model = workspace.model();
    std::string current = display_of(model.settings(), channel).lut;
    const auto use = [&model, channel](const std::string& lut) {
        model.edit([&](Settings& settings) { set_lut_of(settings, channel, lut); });
    };
    std::vector<ListEntry> entries;
    if (merged_channels(model.settings()) == 1) {
        entries.push_back({"Automatic", [use] { use({}); }, current.empty(),
                           "Grey, a map of many colours for a ratio, or diverging for a result with a sign"});
    } else if (current.empty()) {
        current = default_lut_of(model.settings(), channel);
    }
    bool listed = current.empty();
    for (const std::string_view name : colour_map_names()) {
        QString title = to_qt(name);
        title[0] = title[0].toUpper();
        entries.push_back({title, [use, name] { use(std::string(name)); }, current == name});
        listed = listed || current == name;
    }
    if (!listed) entries.push_back({file_title(current), {}, true, to_qt(current)});
    entries.push_back({"Load a LUT file…", [&workspace, use] {
                           const auto path =
                               workspace.ask_open_path("Load a LUT", "ImageJ LUTs (*.lut *.txt *.csv)");
                           if (path) use(*path);
                       }});
    return entries;
}

}  // namespace

QComboBox* lut_field(Workspace& workspace, int channel) {
    return list_field(workspace.model(), [&workspace, channel] { return lut_entries(workspace, channel); });
}

}  // namespace ringscope::ui
