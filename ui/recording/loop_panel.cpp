#include "ui/recording/loop_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include "core/base/error.h"
#include "core/loop/firings.h"
#include "core/settings/option_table.h"
#include "core/traces/trace_rois.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"
#include "ui/widgets/window_words.h"
#include "ui/workspace.h"

namespace ringscope::ui {
namespace {

using TriggerRule = TriggerSettings::Rule;

std::vector<ListEntry> trigger_trace_entries(LiveModel& model) {
    const std::optional<TriggerRule>& rule = model.settings().trigger.rule;
    const auto turn_off = [&model] {
        model.loop().links().send_to(std::nullopt);
        model.edit([](Settings& settings) { settings.trigger.rule.reset(); });
    };
    std::vector<ListEntry> entries{{"Off", turn_off, !rule}};
    for (const Roi& roi : trace_rois(model.settings())) {
        const auto watch = [&model, name = roi.name] {
            model.edit([&](Settings& settings) {
                settings.trigger.rule = settings.trigger.rule.value_or(TriggerRule{});
                settings.trigger.rule->roi = name;
                check_settings(settings);
            });
        };
        entries.push_back({to_qt(roi.name), watch, rule && rule->roi == roi.name});
    }
    if (std::ranges::none_of(entries, &ListEntry::current))
        entries.push_back({.title = to_qt(rule->roi) + " (missing)", .current = true, .enabled = false});
    return entries;
}

std::vector<ListEntry> trigger_direction_entries(LiveModel& model) {
    const auto entry = [&](const char* title, bool rising) {
        const auto choose = [&model, rising] {
            model.edit([&](Settings& settings) {
                if (settings.trigger.rule) settings.trigger.rule->rising = rising;
            });
        };
        return ListEntry{title, choose,
                         model.settings().trigger.rule.value_or(TriggerRule{}).rising == rising};
    };
    return {entry("Above", true), entry("Below", false)};
}

/// An address with the switch that opens it. Only the address is remembered.
struct LinkRow {
    LinkRow(Workspace& workspace, const QString& key, const QString& example, const QString& switch_text)
        : address(new QLineEdit(workspace.remembered(key).toString())), on(new QCheckBox(switch_text)) {
        address->setPlaceholderText(example);
        QObject::connect(address, &QLineEdit::editingFinished, address,
                         [&workspace, key, field = address] { workspace.remember(key, field->text()); });
    }

    std::string typed() const {
        if (address->text().trimmed().isEmpty())
            throw Error("Type the address first, such as " + address->placeholderText().toStdString() + '.');
        return address->text().trimmed().toStdString();
    }

    void show(const std::optional<LinkAddress>& wanted) const {
        on->setChecked(wanted.has_value());
        address->setEnabled(!wanted);
        if (wanted && address->text() != to_qt(text_of(*wanted))) address->setText(to_qt(text_of(*wanted)));
    }

    QLineEdit* address;
    QCheckBox* on;
};

class LoopPanel : public QWidget {
public:
    explicit LoopPanel(Workspace& workspace)
        : model_(workspace.model()),
          output_(workspace, "loop/send", "serial:/dev/ttyACM0", "Arm"),
          input_(workspace, "loop/markers_from", "serial:/dev/ttyACM0", "Read markers") {
        add_rule_rows();
        add_link_rows();
        badge_->setWordWrap(false);
        badge_->setMinimumWidth(0);
        badge_->setContentsMargins(4, 0, 8, 0);
        badge_->setToolTip(plain_tooltip("Each firing of the trigger is sent. Disarm it in the Record tab"));
        workspace.add_status_widget(badge_);
        keep_showing(model_, this, [this] { refresh(); });
    }

private:
    void add_rule_rows() {
        add_row(form_, "Trigger", list_field(model_, [this] { return trigger_trace_entries(model_); }),
                "The trace to watch. Each firing is a marker, and is sent only while the output is armed");
        QComboBox* direction = list_field(model_, [this] { return trigger_direction_entries(model_); });
        direction->setAccessibleName("Trigger direction");
        direction->setToolTip(plain_tooltip("Whether it fires as the trace rises or as it falls"));
        QLineEdit* threshold = number_field(
            model_,
            [this] {
                const auto& rule = model_.settings().trigger.rule;
                return rule ? std::optional(rule->threshold) : std::nullopt;
            },
            [](Settings& settings, double value) {
                if (settings.trigger.rule) settings.trigger.rule->threshold = value;
            });
        threshold->setAccessibleName("Trigger threshold");
        threshold->setToolTip(plain_tooltip("The value to cross, in the units of the plot"));
        add_rule_row("Fires", side_by_side({direction, threshold}),
                     "It fires when the trace crosses this value, in the units of the plot");
        add_rule_row("Hysteresis", option_field(model_, "hysteresis", "A tenth of that"),
                     "How far the trace must come back from the threshold before it can fire again");
        add_rule_row("Refractory", option_field(model_, "refractory", "0 s"),
                     "The shortest time between two firings, in seconds");
        add_rule_row("Send to", output_.address,
                     "serial:DEVICE gets the byte 0x01, and osc:HOST:PORT the message /ringscope/trigger");
        add_rule_row(
            {}, output_.on,
            "Send each firing from now on. It is off at each start, and when another source is opened");
        add_rule_row({}, firings_, {});
    }

    void add_rule_row(const QString& label, QWidget* field, const QString& tooltip) {
        add_row(form_, label, field, tooltip);
        rule_rows_.push_back(field);
    }

    void add_link_rows() {
        add_row(form_, "Markers from", input_.address, "A serial line, which may be the trigger's too");
        add_row(form_, {}, input_.on, "Mark the newest frame for each byte that comes from that line");
        add_row(form_, {}, failure_, {});
        connect(output_.on, &QCheckBox::clicked, this, [this](bool on) {
            model_.attempt([&] { on ? arm() : links().send_to(std::nullopt); });
            refresh();
        });
        connect(input_.on, &QCheckBox::clicked, this, [this](bool on) {
            model_.attempt([&] {
                links().read_from(on ? std::optional(parse_markers_address(input_.typed())) : std::nullopt);
            });
            refresh();
        });
    }

    void arm() {
        if (const std::string problem = missing_trigger_trace(model_.settings()); !problem.empty())
            throw Error(problem);
        links().send_to(parse_send_address(output_.typed()));
    }

    void refresh() {
        const LinkStatus status = links().status();
        // A preset may take the rule away, and the switch must stay within reach.
        const bool shows_rule = model_.settings().trigger.rule || status.wanted.send;
        for (QWidget* field : rule_rows_) show_row(form_, field, shows_rule);
        output_.show(status.wanted.send);
        input_.show(status.wanted.markers_from);
        badge_->setVisible(status.is_armed);
        failure_->setText(in_window_words(status.failure));
        show_row(form_, failure_, !status.failure.empty());
        if (isVisible()) firings_->setText(to_qt(Firings::among(model_.status().markers).in_words()));
    }

    Links& links() const { return model_.loop().links(); }

    LiveModel& model_;
    QFormLayout* form_ = add_section(this, "Closed loop");
    LinkRow output_;
    LinkRow input_;
    std::vector<QWidget*> rule_rows_;
    QLabel* firings_ = make_note();
    QLabel* failure_ = make_note({}, Tone::error);
    QLabel* badge_ = make_note("Armed", Tone::error);
};

}  // namespace

void install_loop_panel(Workspace& workspace) {
    workspace.add_to_tab(SideTab::record, new LoopPanel(workspace));
}

}  // namespace ringscope::ui
