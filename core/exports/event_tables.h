#pragma once

#include "core/exports/provenance.h"
#include "core/files/csv_file.h"
#include "core/traces/trace_set.h"

// The tables that are made from finished traces, each with its header. `last` is what was in force for the
// last frame.

namespace ringscope {

using WriteEventTable = void(CsvFile& table, const TraceSet& set, const Provenance& last);

/// A row for each event, ROI by ROI.
WriteEventTable write_events;
/// A row for each ROI.
WriteEventTable write_summary;

}  // namespace ringscope
