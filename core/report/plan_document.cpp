#include "report/plan_document.h"

#include "analysis/arm_comparison.h"
#include "base/text.h"
#include "masking/masker.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "probes/probe.h"
#include "stats/statistics.h"
#include "wording/probe_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <map>

namespace neartie {

namespace {

void describeDesign(const Study& study, PlanOutline& outline) {
    outline.sentences.push_back(
        fmt::format("{} in {}: at most about {} at 30 tokens a second, or {} at 150, besides loading.",
                    counted(outline.requests, "request"), counted(outline.starts, "start"),
                    duration(outline.soloTokens / 30), duration(outline.soloTokens / 150)));
    std::size_t fewest = 0;
    for (const PlanOutline::Row& row : outline.rows)
        if (row.probe == probe::Width && row.rounds > 0)
            fewest = fewest == 0 ? row.rounds : std::min(fewest, row.rounds);
    if (fewest > 0)
        outline.sentences.push_back(fmt::format(
            "A fault that shows in {:.0f}% of wide rounds will be seen 19 times in 20; a rarer one needs more rounds.",
            std::ceil(100 * rateRuledOut(fewest))));
    if (study.arms.size() < 2 || !study.arms.front().compare)
        return;
    std::size_t comparisons = 0;
    double worst = 0;
    for (const Arm& arm : std::span(study.arms).subspan(1)) {
        comparisons += arm.compare ? 1 : 0;
        worst = std::max(worst, arm.compare ? smallestP(study.startsFor(study.arms.front()), study.startsFor(arm)) : 0);
    }
    worst = std::min(1.0, worst * static_cast<double>(comparisons));
    if (worst > Significance)
        outline.startsNeeded = startsNeededFor(comparisons);
    if (comparisons > 0)
        outline.sentences.push_back(
            "Arms that each repeat will be compared by their bits. " +
            (outline.startsNeeded
                 ? fmt::format(
                       "If one varies, p cannot reach 0.05, so that comparison will be inconclusive: it needs {} "
                       "starts per arm, launched by Neartie.",
                       *outline.startsNeeded)
                 : fmt::format("If one varies, whole starts will be compared, and p can reach {}.", figure(worst))));
}

} // namespace

PlanOutline outlineOf(const Study& given) {
    const Study study = expandSweep(given);
    PlanOutline outline;
    for (const ArmId index : study.armIds()) {
        const PlanContext context{study, study.arms[index], {true, true, true}};
        const auto starts = static_cast<std::size_t>(study.startsFor(context.arm));
        std::map<std::string, PlanOutline::Row, std::less<>> rows;
        for (const int pass : {0, 1}) {
            const std::size_t times = pass == 0 ? 1 : starts - 1;
            for (const auto& [probe, size] : sizeByProbe(context, pass)) {
                rows[probe].rounds += times * size.rounds;
                rows[probe].requests += times * size.requests;
                outline.requests += times * size.requests;
                outline.soloTokens += static_cast<double>(times) * size.cost * study.requestFor(context.arm).maxTokens;
            }
        }
        outline.starts += starts;
        for (const Probe* probe : probesOf(study)) {
            const PlanOutline::Row& counts = rows[std::string(probe->name())];
            const std::optional<Obstacle> obstacle = probe->obstacleIn(context);
            if (probe->listed() || counts.rounds > 0)
                outline.rows.push_back({index, std::string(probe->name()), counts.rounds, counts.requests,
                                        obstacle ? describe(*obstacle) : ""});
        }
    }
    describeDesign(study, outline);
    return outline;
}

Document documentOf(const Study& study, const PlanOutline& outline) {
    Table servers{"arms", {"arm", "starts", "server"}};
    for (const Arm& arm : Masker(study).mask(Study{.arms = study.arms}).arms)
        servers.rows.push_back({arm.name, study.startsFor(arm),
                                (arm.runsElsewhere() ? arm.place() + ": " : "") +
                                    (arm.launched() ? joinCommand(arm.typedCommand()) : arm.url)});
    Table work{"plan", {"arm", "probe", "rounds", "requests", ""}};
    for (const PlanOutline::Row& row : outline.rows)
        work.rows.push_back(
            {study.arms[row.arm].name, row.probe, grouped(row.rounds), grouped(row.requests),
             row.rounds > 0 || !row.obstacle.empty() ? row.obstacle : "uses the solo answers of repeat"});
    return {.sections = {{.title = "Arms", .tables = {std::move(servers)}},
                         {.title = "Plan", .paragraphs = outline.sentences, .tables = {std::move(work)}}}};
}

Json outlineToJson(const Study& study, const PlanOutline& outline) {
    Json json{{"starts", outline.starts},
              {"requests", outline.requests},
              {"starts_needed", outline.startsNeeded ? Json(*outline.startsNeeded) : Json()},
              {"design", outline.sentences},
              {"plan", Json::array()}};
    for (const PlanOutline::Row& row : outline.rows)
        json["plan"].push_back({{"arm", study.arms[row.arm].name},
                                {"probe", row.probe},
                                {"rounds", row.rounds},
                                {"requests", row.requests},
                                {"obstacle", row.obstacle.empty() ? Json() : Json(row.obstacle)}});
    return json;
}

} // namespace neartie
