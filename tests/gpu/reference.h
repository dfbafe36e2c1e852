#pragma once

// The definitions, written out in plain double precision, with no thought of speed. Nothing here shares code
// with the pipeline.

#include <gtest/gtest.h>

#include <vector>

#include "core/pipeline/job.h"
#include "core/pipeline/result.h"

namespace ringscope::test {

struct Values {
    Size size;
    int channels = 1;
    std::vector<double> samples;
};

Values values_of(const ImageView& image);

/// Takes raw frames one by one, and works each result out from all that came before.
class ReferenceRun {
public:
    explicit ReferenceRun(Recipe recipe) : recipe_(std::move(recipe)) {}

    Values push(const Image& raw);

    // Of the last frame.
    const Values& input() const { return inputs_.back(); }
    RoiMeans roi_means(const RoiMask& mask) const;
    /// How far a float result may lie from the one returned.
    double tolerance() const;

private:
    Values prepared(const Image& raw) const;
    Values reference() const;
    Values contrast() const;

    Recipe recipe_;
    std::vector<Values> prepared_;
    std::vector<Values> inputs_;
    std::vector<Values> squared_contrasts_;
    Values second_;  ///< The reference, or K squared.
    Values result_;
};

/// Reports the worst pixel.
::testing::AssertionResult values_match(const ImageView& actual, const Values& expected, double tolerance);

// These take the values that the device gave, which values_match has checked, as their input.
::testing::AssertionResult picture_matches(const FrameResult& result, const Job& job);
::testing::AssertionResult summary_matches(const FrameResult& result, const Image& cropped_raw);

}  // namespace ringscope::test
