#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QTimer>

#include <algorithm>
#include <cmath>
#include <map>

#include "ui/rois/drawing.h"
#include "ui/rois/plot.h"
#include "ui/rois/roi_panels.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr int most_profile_points = 1024;

/// The line on the image, and the tool that draws it.
class ProfileLine : public ImageLayer {
public:
    ProfileLine(Workspace& workspace, QAction* tool)
        : workspace_(workspace), model_(workspace.model()), tool_(tool) {}

    std::function<void()> drawn;

    /// From the centre of one pixel of the result to that of another.
    std::optional<QLineF> line() const {
        if (!on_sensor_) return std::nullopt;
        const QLineF line = to_sensor().inverted().map(*on_sensor_);
        return QLineF(pixel_centre(line.p1()), pixel_centre(line.p2()));
    }

    void clear() {
        on_sensor_.reset();
        workspace_.repaint_layers();
    }

    void paint(QPainter& painter, const ViewMapping& view) override {
        const auto shown = line();
        if (!shown) return;
        QPainterPath path(view.to_view(shown->p1()));
        path.lineTo(view.to_view(shown->p2()));
        stroke_on_image(painter, path, Qt::white);
        paint_handle(painter, view.to_view(shown->p2()));
        painter.drawEllipse(view.to_view(shown->p1()), 4, 4);
    }

    bool mouse_pressed(const ImageMouseEvent& event) override {
        if (event.button != Qt::LeftButton) return false;
        held_end_ = end_near(event);
        if (held_end_) return true;
        if (!tool_->isChecked()) return false;
        set_line({event.at, event.at});
        held_end_ = End::last;
        return true;
    }

    bool mouse_moved(const ImageMouseEvent& event) override {
        const auto now = line();
        if (!held_end_ || !now || event.buttons == Qt::NoButton) return false;
        const QPointF anchor = held_end_ == End::first ? now->p2() : now->p1();
        QPointF reach = event.at - anchor;
        if (event.modifiers.testFlag(Qt::ShiftModifier))
            (std::abs(reach.x()) > std::abs(reach.y()) ? reach.ry() : reach.rx()) = 0;
        set_line(held_end_ == End::first ? QLineF(anchor + reach, anchor) : QLineF(anchor, anchor + reach));
        return true;
    }

    void mouse_released(const ImageMouseEvent& /*event*/) override {
        held_end_.reset();
        // The dock appears only now: it resizes the image, which must not happen under a drag.
        line().value_or(QLineF()).length() > 0 ? drawn() : clear();
    }

    bool key_pressed(const QKeyEvent& event) override {
        if (!tool_->isChecked()) return false;
        const auto now = line();
        if (event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter) {
            const Size image = image_size();
            set_line({0, image.height / 2.0, image.width - 0.5, image.height / 2.0});
            drawn();
        } else if (const auto step = arrow_step(event); step && now) {
            const bool end_only = event.modifiers().testFlag(Qt::ControlModifier);
            set_line({end_only ? now->p1() : now->p1() + *step, now->p2() + *step});
        } else {
            return false;
        }
        return true;
    }

    Qt::CursorShape cursor(const ImageMouseEvent& event) const override {
        if (end_near(event)) return Qt::PointingHandCursor;
        return tool_->isChecked() ? Qt::CrossCursor : Qt::ArrowCursor;
    }

private:
    enum class End : std::uint8_t { first, last };

    Size image_size() const {
        return model_.measurements() ? model_.measurements()->format.size : Size{1, 1};
    }

    static QPointF pixel_centre(QPointF at) { return {std::floor(at.x()) + 0.5, std::floor(at.y()) + 0.5}; }

    QTransform to_sensor() const {
        const PixelGrid grid = grid_of(model_.settings().process);
        return QTransform::fromTranslate(grid.origin.x, grid.origin.y).scale(grid.bin, grid.bin);
    }

    void set_line(const QLineF& line) {
        const auto on_image = [image = image_size()](QPointF at) {
            return pixel_centre(
                {std::clamp(at.x(), 0.0, image.width - 1.0), std::clamp(at.y(), 0.0, image.height - 1.0)});
        };
        on_sensor_ = to_sensor().map(QLineF(on_image(line.p1()), on_image(line.p2())));
        workspace_.repaint_layers();
    }

    std::optional<End> end_near(const ImageMouseEvent& event) const {
        const auto now = line();
        if (!now || !(tool_->isChecked() || workspace_.pointer_in_hand())) return std::nullopt;
        const auto near = [&](QPointF end) {
            return QLineF(end, event.at).length() * event.zoom <= handle_reach;
        };
        if (near(now->p2())) return End::last;
        return near(now->p1()) ? std::optional(End::first) : std::nullopt;
    }

    Workspace& workspace_;
    LiveModel& model_;
    QAction* tool_;
    std::optional<QLineF> on_sensor_;  ///< So that it stays in place when the crop or the binning changes.
    std::optional<End> held_end_;
};

/// The pixels on the line: one for each row or column that it crosses, thinned out evenly if they are many.
std::vector<Point> pixels_along(const QLineF& line) {
    const int steps =
        std::min(most_profile_points - 1, qRound(std::max(std::abs(line.dx()), std::abs(line.dy()))));
    std::vector<Point> pixels;
    for (int step = 0; step <= steps; ++step) {
        const QPointF at = line.pointAt(steps > 0 ? static_cast<double>(step) / steps : 0);
        pixels.push_back({static_cast<int>(std::floor(at.x())), static_cast<int>(std::floor(at.y()))});
    }
    return pixels;
}

class ProfilePanel : public QWidget {
public:
    ProfilePanel(LiveModel& model, std::shared_ptr<ProfileLine> line)
        : model_(model), line_(std::move(line)) {
        plot_->setObjectName("profile plot");
        plot_->setToolTip(plain_tooltip("The values along the line, from its round end to its square one"));
        QWidget* copy = make_button("Copy values", "Copy distances and values, to paste into a spreadsheet",
                                    [this] { QApplication::clipboard()->setText(table()); });
        lay_out_plot_panel(this, plot_, hint_, {copy});
        connect(&model, &LiveModel::refreshed, this, [this] { refresh(); });
    }

private:
    void refresh() {
        const auto line = isVisible() ? line_->line() : std::nullopt;
        const std::vector<Point> pixels = line ? pixels_along(*line) : std::vector<Point>{};
        model_.set_probes(this, pixels);
        if (!isVisible()) return;

        const auto& source = model_.status().source;
        const auto pixel_um = source ? source->pixel_size_um : std::nullopt;
        const QString unit = pixel_um ? "µm" : "pixels";
        const double aspect = pixel_um ? source->pixel_aspect : 1;
        const double length = line ? std::hypot(line->dx(), line->dy() * aspect) *
                                         (pixel_um ? *pixel_um * model_.settings().process.bin : 1)
                                   : 0;
        hint_->setText(
            line ? QString("%1 %2 long. Drag either end to move it.").arg(number_text(length, 4), unit)
                 : "Choose the line tool (N) and drag across the image.");
        PlotContent content{"Distance (" + unit + ")",
                            value_axis_label(model_.settings().process.operation),
                            {0, length > 0 ? length : 1}};
        if (length > 0) content.curves = curves(pixels, length);
        if (content != plot_->content()) plot_->show_content(std::move(content));
    }

    std::vector<Curve> curves(const std::vector<Point>& pixels, double length) const {
        const auto& frame = model_.measurements();
        if (!frame) return {};
        std::map<std::pair<int, int>, const ProbeValue*> values;
        for (const ProbeValue& probe : frame->probes) values[{probe.at.x, probe.at.y}] = &probe;
        std::vector<Curve> curves{{theme().accent, {}, {}}};
        if (frame->format.pixel.type == PixelType::rgb8) {
            curves = {{QColor(0xe8504a), {}, {}}, {QColor(0x35b060), {}, {}}, {QColor(0x4a8cf0), {}, {}}};
        }
        const std::vector<ColourMap>& maps = model_.status().merged_colours;
        const bool merges = !maps.empty() && maps.size() == frame->merged.size();
        if (merges) curves.clear();
        for (std::size_t channel = 0; merges && channel < maps.size(); ++channel) {
            const Rgb colour = maps[channel][200];  // Short of the brightest, to show on a light ground too.
            curves.push_back({QColor(colour.r, colour.g, colour.b), {}, {}});
        }
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            const auto found = values.find({pixels[i].x, pixels[i].y});
            if (found == values.end()) continue;
            for (std::size_t channel = 0; channel < curves.size(); ++channel) {
                const double value =
                    merges ? found->second->channels.at(channel) : found->second->result.at(channel);
                curves[channel].x << length * static_cast<double>(i) / static_cast<double>(pixels.size() - 1);
                curves[channel].y << (std::isfinite(value) ? value : qQNaN());
            }
        }
        return curves;
    }

    /// With tabs between the columns, which every spreadsheet splits when it is pasted.
    QString table() const {
        const PlotContent& content = plot_->content();
        if (content.curves.empty()) return {};
        const bool merges = !model_.status().merged_colours.empty();
        const QString names =
            QString(merges ? "0\t1\t2\t3" : "r\tg\tb").left(2 * std::ssize(content.curves) - 1);
        QString text = content.x_label + '\t' + (content.curves.size() == 1 ? content.y_label : names) + '\n';
        for (qsizetype i = 0; i < content.curves.front().x.size(); ++i) {
            text += number_text(content.curves.front().x[i]);
            for (const Curve& curve : content.curves)
                text += '\t' + (std::isnan(curve.y[i]) ? "" : number_text(curve.y[i], 9));
            text += '\n';
        }
        return text;
    }

    LiveModel& model_;
    std::shared_ptr<ProfileLine> line_;
    Plot* plot_ = new Plot;
    QLabel* hint_ = make_note();
};

}  // namespace

void install_line_profile(Workspace& workspace, RoiEditor& editor) {
    QAction* tool = add_action(workspace.menu(Menu::rois), "Li&ne profile", Qt::Key_N,
                               "Drag a line, across a vessel for example, to plot the values along it", {});
    tool->setIcon(painted_icon([](QPainter& painter) {
        painter.drawLine(QLineF(7, 17, 17, 7));
        for (const QPointF end : {QPointF(5.5, 18.5), QPointF(18.5, 5.5)}) painter.drawEllipse(end, 2, 2);
    }));
    workspace.add_tool(tool);
    const auto line = std::make_shared<ProfileLine>(workspace, tool);
    workspace.add_layer(line);

    QDockWidget* dock =
        workspace.add_bottom_dock("profile", "Line profile", new ProfilePanel(workspace.model(), line));
    QTimer::singleShot(0, dock, &QWidget::hide);  // The restored layout may show it, and no line is kept.
    line->drawn = [dock] {
        dock->show();
        dock->raise();
    };
    QObject::connect(dock->toggleViewAction(), &QAction::toggled, &editor, [line, dock] {
        if (dock->isHidden()) line->clear();
    });
    QObject::connect(&workspace.model(), &LiveModel::source_opened, dock, [line] { line->clear(); });
    QObject::connect(&workspace.model(), &LiveModel::settings_changed, dock,
                     [&workspace] { workspace.repaint_layers(); });
}

}  // namespace ringscope::ui
