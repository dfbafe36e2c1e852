#include "ui/panels/channel_layout_panel.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>

#include <numeric>

#include "core/settings/channel_layout.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

using LayoutKind = ChannelLayout::Kind;

constexpr const char* swap_channels_tooltip =
    "Give each channel the pixels of the next, from this frame on. Use it if the lights are out of step, or "
    "to "
    "turn a ratio over. A baseline is taken anew";

void choose_channels(LiveModel& model, const std::optional<ChannelLayout>& layout,
                     const std::string& pair = {}) {
    model.edit([&](Settings& settings) {
        SourceSettings& source = settings.source;
        if (has_layout(source, LayoutKind::listed)) source.channel = source.channels->listed.front();
        source.channels = layout;
        source.pair = pair;
        if (has_layout(source, LayoutKind::listed)) source.channel.reset();
    });
}

void ask_for_second_channel(Workspace& workspace) {
    const auto path = workspace.ask_open_path("The second channel", "All files (*)");
    if (path) choose_channels(workspace.model(), std::nullopt, path->string());
}

std::vector<ListEntry> channel_layout_entries(Workspace& workspace) {
    LiveModel& model = workspace.model();
    const SourceSettings& now = model.settings().source;
    const SourceInfo source = model.status().source.value_or(SourceInfo{});
    std::vector<ListEntry> entries{
        {"One channel", [&model] { choose_channels(model, std::nullopt); }, now.channel_count() == 1}};
    const auto add = [&](const QString& title, const ChannelLayout& layout, const QString& tooltip) {
        const bool is_chosen =
            layout.kind == LayoutKind::listed ? has_layout(now, layout.kind) : now.channels == layout;
        entries.push_back({title, [&model, layout] { choose_channels(model, layout); }, is_chosen, tooltip});
    };
    if (source.channels > 1) {
        std::vector<int> listed(std::min(source.channels, max_channels));
        std::iota(listed.begin(), listed.end(), 0);
        add("The file's channels", {LayoutKind::listed, static_cast<int>(listed.size()), listed},
            "Up to four of the channels that the file holds");
    }
    add("Left and right half", {LayoutKind::left_right}, "An image splitter puts two colours side by side");
    add("Top and bottom half", {LayoutKind::top_bottom}, "An image splitter puts one colour above the other");
    for (int lights = 2; lights <= max_channels; ++lights) {
        add(QString("%1 lights in turn").arg(lights), {LayoutKind::interleaved, lights},
            "Each frame has the next light. The first frame is channel 0");
    }
    entries.push_back({"With a second file…", [&workspace] { ask_for_second_channel(workspace); },
                       !now.pair.empty(), "Another file of the same size is the second channel",
                       !source.live});
    return entries;
}

void swap_channels(LiveModel& model) {
    model.edit([](Settings& settings) {
        int& swap = settings.process.channel_swap;
        swap = (swap + 1) % settings.source.channel_count();
    });
}

QString channel_order_text(const Settings& settings) {
    const int swap = settings.process.channel_swap;
    if (swap == 0) return "As they come";
    return settings.source.channel_count() == 2 ? "Swapped" : QString("Moved on by %1").arg(swap);
}

/// Lights can fall out of step at any moment, so their swap is in view whichever tab is open.
void add_swap_action(Workspace& workspace) {
    LiveModel& model = workspace.model();
    QAction* action = add_action(workspace.menu(Menu::process), "S&wap channels", {}, swap_channels_tooltip,
                                 [&model] { swap_channels(model); });
    workspace.add_to_toolbar(ToolbarGroup::source, action);
    keep_showing(model, action, [&model, action] {
        action->setVisible(has_layout(model.settings().source, LayoutKind::interleaved));
    });
}

}  // namespace

void install_channel_layout_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, {});
    add_row(form, "Channels", list_field(model, [&workspace] { return channel_layout_entries(workspace); }),
            "Where the source has its colours, if it has several");
    QLineEdit* listed = option_field(model, "channels", {});
    add_row(form, "Which", listed, "The file's channels, counted from 0 and in the order that you want: 2,0");
    QPushButton* second = make_button({}, {}, [&workspace] { ask_for_second_channel(workspace); });
    second->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    add_row(form, "Second file", second, "The file that is the second channel. Click to choose another");
    QLabel* order = make_note();
    QWidget* swap =
        side_by_side({order, make_button("Swap", swap_channels_tooltip, [&model] { swap_channels(model); })});
    add_row(form, "Order", swap, swap_channels_tooltip);
    keep_showing(model, panel, [=, &model] {
        const SourceSettings& source = model.settings().source;
        show_row(form, listed, has_layout(source, LayoutKind::listed));
        show_row(form, second, !source.pair.empty());
        show_row(form, swap, source.channel_count() > 1);
        second->setText(file_title(source.pair).replace('&', "&&"));
        order->setText(channel_order_text(model.settings()));
    });
    workspace.add_to_tab(SideTab::source, panel);
    add_swap_action(workspace);
}

}  // namespace ringscope::ui
