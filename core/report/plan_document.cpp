#include "report/plan_document.h"

#include "base/text.h"
#include "probes/probe.h"
#include "recording/secrets.h"
#include "study/command_line.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>

namespace neartie {

PlanOutline outlineOf(const Study& study) {
    PlanOutline outline;
    for (int index = 0; index < std::ssize(study.arms); ++index) {
        const PlanContext context{study, study.arms[index], {true, true, true}};
        const auto starts = static_cast<std::size_t>(study.startsFor(context.arm));
        std::map<std::string, PlanOutline::Row, std::less<>> rows;
        for (const int pass : {0, 1}) {
            for (const Block& block : planStart(context, pass)) {
                for (const PlannedRound& round : block.rounds) {
                    const std::size_t times = pass == 0 ? 1 : starts - 1;
                    rows[round.probe].rounds += times;
                    rows[round.probe].requests += times * round.requests.size();
                    outline.requests += times * round.requests.size();
                }
            }
        }
        outline.starts += starts;
        for (const Probe* probe : probesOf(study)) {
            const PlanOutline::Row& counts = rows[std::string(probe->name())];
            if (probe->listed() || counts.rounds > 0)
                outline.rows.push_back({index, std::string(probe->name()), counts.rounds, counts.requests,
                                        probe->obstacle(context).value_or("")});
        }
    }
    return outline;
}

Document documentOf(const Study& study, const PlanOutline& outline) {
    Table servers{"arms", {"arm", "starts", "server"}};
    for (const Arm& arm : Masker(study).mask(study).arms)
        servers.rows.push_back(
            {arm.name, std::to_string(study.startsFor(arm)), arm.launched() ? joinCommand(arm.command) : arm.url});
    Table work{"plan", {"arm", "probe", "rounds", "requests", ""}};
    for (const PlanOutline::Row& row : outline.rows)
        work.rows.push_back(
            {study.arms[row.arm].name, row.probe, grouped(row.rounds), grouped(row.requests),
             row.rounds > 0 || !row.obstacle.empty() ? row.obstacle : "uses the solo answers of repeat"});
    return {.sections = {
                {.title = "Arms", .tables = {std::move(servers)}},
                {.title = "Plan",
                 .paragraphs = {fmt::format("{}, {} and {} of at most {}.", counted(study.prompts.size(), "prompt"),
                                            counted(outline.starts, "start"), counted(outline.requests, "request"),
                                            counted(study.request.maxTokens, "token"))},
                 .tables = {std::move(work)}}}};
}

Json outlineToJson(const Study& study, const PlanOutline& outline) {
    Json json{{"starts", outline.starts}, {"requests", outline.requests}, {"plan", Json::array()}};
    for (const PlanOutline::Row& row : outline.rows)
        json["plan"].push_back({{"arm", study.arms[row.arm].name},
                                {"probe", row.probe},
                                {"rounds", row.rounds},
                                {"requests", row.requests},
                                {"obstacle", row.obstacle.empty() ? Json() : Json(row.obstacle)}});
    return json;
}

} // namespace neartie
