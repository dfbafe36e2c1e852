#pragma once

#include <QImage>
#include <QObject>

#include "core/experiment/stream_maps.h"
#include "ui/workspace.h"

namespace ringscope::ui {

/// Shows a projection in place of the frame, under the ROIs.
class ProjectionView : public QObject {
    Q_OBJECT

public:
    explicit ProjectionView(Workspace& workspace);

    /// Empty while the frame is shown.
    std::optional<ProjectionKind> kind() const { return kind_; }
    void show(std::optional<ProjectionKind> kind);
    /// For the cell finder. They are gathered only while a projection is shown.
    void want_stretches(bool wanted);
    const StreamMaps& maps() const { return maps_; }
    void restart();

    /// Whether a projection is on screen, and so can be saved.
    bool has_picture() const { return picture_ != nullptr; }
    void save();
    /// What is on screen, or why nothing is yet. Empty while the frame is shown.
    QString caption() const;

    void paint(QPainter& painter, const ViewMapping& view) const;
    std::optional<Cover> cover() const;

private:
    struct Rendered {
        std::shared_ptr<const Maps> maps;
        ProjectionKind kind = ProjectionKind::mean;
        QImage image;
        std::vector<Range> ranges;  ///< For each channel.
    };

    void refresh();
    void render_in_background();

    Workspace& workspace_;
    StreamMaps maps_;
    std::optional<ProjectionKind> kind_;
    bool with_stretches_ = false;
    bool is_rendering_ = false;
    std::shared_ptr<const Rendered> picture_;
    QString painted_caption_;
};

/// "Standard deviation"
QString title_of(ProjectionKind kind);

/// Adds the view's layer, which must lie under all others, and its controls.
void install_projection_view(Workspace& workspace);

}  // namespace ringscope::ui
