#include "core/settings/motion_settings.h"
#include "core/settings/option_set.h"
#include "core/settings/value_parsing.h"

namespace ringscope {
namespace {

constexpr auto motion_model_names =
    std::to_array<Choice<MotionModel>>({{MotionModel::none, "none"}, {MotionModel::rigid, "rigid"}});

template <auto Member>
constexpr Option motion_option(std::string_view name, std::string_view syntax, std::string_view help) {
    using Value = std::remove_cvref_t<decltype(MotionSettings{}.*Member)>;
    return saved_only_if_set(
        {name, OptionGroup::correct, option_kind<Value>, syntax, help,
         [](std::string_view text, Settings& settings) {
             parse_value(text, settings.process.motion.*Member);
         },
         [](const Settings& settings) { return value_text(settings.process.motion.*Member); },
         [](Settings& settings) { (settings.process.motion.*Member).reset(); }});
}

constexpr std::array motion_option_table{
    saved_only_if_set({"motion", OptionGroup::correct, OptionKind::text, "none|rigid",
                       "Move each frame back onto a template, to a fraction of a pixel",
                       [](std::string_view text, Settings& settings) {
                           settings.process.motion.model = choice_in_setting(text, motion_model_names);
                       },
                       [](const Settings& settings) {
                           const MotionModel model = settings.process.motion.model;
                           return std::string(
                               model == MotionModel::none ? "" : name_in(motion_model_names, model));
                       },
                       [](Settings& settings) { settings.process.motion.model = MotionModel::none; }}),
    motion_option<&MotionSettings::max_shift_px>("max-shift", "PX",
                                                 "The largest shift along each axis; 20 by default"),
    motion_option<&MotionSettings::match_to>("template", "first:N|FILE",
                                             "What frames are moved onto; first:30 by default"),
};

void check_motion_settings(const SettingsCheck& check, const Settings& settings) {
    const MotionSettings& motion = settings.process.motion;
    check.within("max-shift", motion.max_shift_px, 1, longest_max_shift_px);
    check.expect(!motion.match_to || reference_length.allows(motion.match_to->first_frames), "template",
                 reference_length.expected() + " frames");
}

}  // namespace

extern const OptionSet motion_options{motion_option_table, check_motion_settings};

}  // namespace ringscope
