#pragma once

#include "analysis/findings.h"
#include "base/files.h"
#include "search/run.h"
#include "support/fake_server.h"
#include "wording/wording.h"

#include <string>
#include <vector>

namespace neartie::test {

/// A quick study of repeat and width, with one arm.
Study quickStudy(Arm arm);
Arm attachedTo(const FakeServer& server, std::string name = "fake");
/// An arm that launches a program of this build, which gets `--port {port}` and these flags.
Arm launching(const std::string& program, const std::string& flags, std::string name = {});

/// A finished run, read back from its file.
struct Measured {
    explicit Measured(const Study& study, RunOptions options = {});

    const ArmFindings& arm(std::size_t index = 0) const { return findings.arms.at(index); }
    const ProbeFindings& probe(std::string_view name, std::size_t index = 0) const;
    const Cell& cell(std::string_view probeName, int width, std::size_t index = 0) const;

    const ArmText& armText(std::size_t index = 0) const { return text.arms.at(index); }
    const std::string& summary(const std::string& probeName, std::size_t index = 0) const {
        return armText(index).probes.at(probeName);
    }
    const std::string& comparisonSummary(std::size_t index) const {
        return text.comparisons.at(findings.comparisons.at(index).arm).summary;
    }
    std::int64_t tokensOfAllArms() const;
    /// All that is said of an arm, to print when a test fails.
    std::string story(std::size_t index = 0) const;

    TemporaryFolder folder;
    Path file = folder / "run.neartie";
    Recording recording;
    Findings findings;
    FindingsText text;
};

/// The sentence and the labelled lines that every screen begins with.
std::string verdictOf(const FindingsText& text);

/// The default study of the lab with these flags.
Study defaultStudyOfLab(const std::string& flags);

/// The options of `neartie investigate`, with these limits.
RunOptions investigating(Limits limits = {}, std::vector<std::string> switches = {});

/// Runs the quick study against a fake.
Measured measureFake(FakeOptions options, const std::function<void(Study&)>& adjust = {});

} // namespace neartie::test
