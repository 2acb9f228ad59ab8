#include "report/junit.h"

#include "base/text.h"
#include "report/html.h"

#include <fmt/format.h>

#include <array>
#include <map>

namespace neartie {
namespace {

class JunitSuite {
public:
    void add(const std::string& group, const std::string& name, Verdict verdict, const std::string& message) {
        constexpr std::array<const char*, 4> tags{"failure", "error", "", "skipped"};
        // These two are valid UTF-8, but not XML.
        const auto text = [](const std::string& raw) {
            return replaceAll(replaceAll(escapeMarkup(raw), "\uFFFE", "?"), "\uFFFF", "?");
        };
        const std::string inner =
            verdict == Verdict::NoDifferenceSeen
                ? fmt::format("<system-out>{}</system-out>", text(message))
                : fmt::format("<{} message=\"{}\"/>", tags.at(static_cast<std::size_t>(verdict)), text(message));
        m_cases +=
            fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", text(group), text(name), inner);
        ++m_counts[verdict];
        ++m_total;
    }

    std::string xml() {
        return fmt::format(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"neartie\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}"
            "  </testsuite>\n</testsuites>\n",
            m_total, m_counts[Verdict::Differs], m_counts[Verdict::Inconclusive], m_counts[Verdict::NotMeasured],
            m_cases);
    }

    bool has(Verdict verdict) const { return m_counts.contains(verdict); }

private:
    std::string m_cases;
    std::map<Verdict, int> m_counts;
    int m_total = 0;
};

} // namespace

std::string toJunit(const Findings& findings, const FindingsText& text, Gate gate) {
    JunitSuite suite;
    const auto add = [&](Gate question, ArmId arm, const std::string& name, Verdict verdict, std::string message) {
        const bool counts = gate == Gate::Both || gate == question;
        if (verdict == Verdict::NoDifferenceSeen)
            message += " " + text.arms[arm].covered;
        suite.add(findings.arms[arm].name, name, counts ? verdict : Verdict::NotMeasured,
                  counts ? message : "Outside the gate. " + message);
    };
    for (const ArmId arm : IdRange<ArmId>(findings.arms.size()))
        for (const ProbeFindings& probe : findings.arms[arm].probes)
            if (!findings.arms[arm].isTrial)
                add(Gate::Repeats, arm, probe.name, probe.verdict, text.arms[arm].probes.at(probe.name));
    for (const ArmComparison& comparison : findings.comparisons)
        add(Gate::MatchesControl, comparison.arm, "matches control", comparison.verdict,
            text.comparisons.at(comparison.arm).summary);
    // A run can be inconclusive with no case that is, and then the file must not read as a pass.
    if (verdictAt(findings, gate) == Verdict::Inconclusive && !suite.has(Verdict::Inconclusive))
        suite.add("run", "measured everything", Verdict::Inconclusive, text.headline + " " + join(text.notes, " "));
    return suite.xml();
}

std::string toJunit(const std::string& name, Verdict verdict, const std::string& message) {
    JunitSuite suite;
    suite.add("neartie", name, verdict, message);
    return suite.xml();
}

} // namespace neartie
