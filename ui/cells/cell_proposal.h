#pragma once

#include <QObject>

#include "core/cells/cell_finder.h"
#include "ui/cells/projection_view.h"

namespace ringscope::ui {

/// The cells on offer while "Find cells" is in hand: those found, less those that have an ROI or that the
/// user has struck out, and those that the user has pointed at.
class CellProposal : public QObject {
    Q_OBJECT

public:
    CellProposal(LiveModel& model, ProjectionView& view, const CellSearch& search);

    /// Opening it shows the mean image, unless a projection is shown already. Closing it takes that back.
    void set_open(bool open);
    bool is_open() const { return is_open_; }

    const CellSearch& search() const { return search_; }
    void set_search(const CellSearch& search);
    /// Strikes out the cell at this place, or grows one there.
    void toggle_at(const Vertex& at);

    const std::vector<Outline>& outlines() const { return outlines_; }
    /// Whether the outlines are those of the present diameter.
    bool is_current() const;
    /// How the search stands, in a sentence or two.
    QString report() const;

Q_SIGNALS:
    void changed();

private:
    struct Result {
        Stretches stretches;
        double diameter_px = 0;
        std::optional<Recipe> recipe;
        std::unique_ptr<const CellFinder> finder;
        std::string failure;  ///< Why there is no finder.
    };

    void refresh();
    void search_in_background(const Maps& maps);
    void choose_outlines();

    LiveModel& model_;
    ProjectionView& view_;
    CellSearch search_;
    bool is_open_ = false;
    bool chose_projection_ = false;
    bool is_searching_ = false;
    Clock::time_point next_live_search_;
    std::shared_ptr<const Result> result_;
    std::vector<Vertex> struck_out_;
    std::vector<Outline> pointed_at_;
    std::vector<Outline> outlines_;
};

}  // namespace ringscope::ui
