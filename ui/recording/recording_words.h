#pragma once

#include <QString>

#include "core/recording/recording.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {

struct TonedText {
    QString text;
    Tone tone = Tone::normal;
    bool operator==(const TonedText&) const = default;
};

QString frame_count_text(std::int64_t count);
/// "0:07", "1:02:03".
QString clock_text(Seconds time);
/// Roughly: "45 s", "12 min", "3.5 h".
QString span_text(Seconds span);

/// What the recorder is doing, or how the last recording ended, in a sentence.
QString recording_headline(const RecordingStatus& status);
/// What needs attention: a failure, lost frames, a queue or a disk that is filling. Empty if nothing does.
TonedText recording_trouble(const RecordingStatus& status);

}  // namespace ringscope::ui
