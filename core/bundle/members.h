#pragma once

#include "analysis/findings.h"
#include "base/json.h"
#include "base/zip.h"
#include "report/figure.h"
#include "store/recording_file.h"

#include <vector>

namespace neartie {

inline constexpr const char* SumsMember = "SHA256SUMS";
inline constexpr const char* FindingsMember = "findings.json";
inline constexpr const char* IssueMember = "issue.md";
inline constexpr const char* ReportMember = "report.html";
inline constexpr const char* FiguresFolder = "figures/";
inline constexpr const char* LogsFolder = "logs/";

/// Findings as a bundle holds them.
std::string findingsText(const Json& findings);

/// The members of a bundle that follow from its recording and figures. Export writes them, and `verify` makes them
/// again.
std::vector<ZipMember> derivedMembers(const RecordingFile& file, const Recording& recording, const Findings& findings,
                                      const std::vector<Figure>& figures);

} // namespace neartie
