#include "engines/engine.h"

#include "base/patterns.h"
#include "base/text.h"
#include "model/names.h"
#include "model/variations.h"

#include <algorithm>
#include <set>

namespace neartie {

const std::vector<Engine>& engines() {
    // The lab, Strata and 1bit have llama.cpp's /props too, so they come before it.
    static const std::vector<Engine> all{tritonEngine(),    labEngine(),      ollamaEngine(), sglangEngine(),
                                         vllmEngine(),      strataEngine(),   oneBitEngine(), llamaEngine(),
                                         decisionEngine(),  teiEngine(),      mlxEngine(),    togetherEngine(),
                                         responsesEngine(), messagesEngine(), openAiEngine()};
    return all;
}

bool ServerSetup::uses(std::string_view backend) const {
    return std::ranges::any_of(backends, [&](const std::string& each) { return each.starts_with(backend); });
}

std::vector<std::string> Remedy::switchesFor(const ServerSetup& setup) const {
    if (appliesTo != nullptr && !appliesTo(setup))
        return {};
    std::vector<std::string> filled = switches;
    for (std::string& each : filled) {
        if (contains(each, "{rows}") && !setup.rowsUnderEveryBoundary)
            return {};
        each = replaceAll(each, "{width}", std::to_string(setup.width));
        each = replaceAll(each, "{slots}", std::to_string(setup.slotCount));
        each = replaceAll(each, "{rows}", std::to_string(setup.rowsUnderEveryBoundary.value_or(0)));
    }
    return filled;
}

std::vector<Remedy> remediesForGgml(const std::string& underBoundary, std::vector<Remedy> others) {
    const auto computesOnX86 = [](const ServerSetup& setup) {
        const auto isCpu = [](const std::string& backend) { return backend == "CPU" || backend == "BLAS"; };
        return !setup.hasOtherCpu &&
               (setup.backends.empty() ? !setup.hasGpu : std::ranges::all_of(setup.backends, isCpu));
    };
    for (const char* factor : {probe::Speculation, probe::Cache, probe::Neighbours, probe::Width})
        others.insert(others.begin(), {{factor, {InvariantSwitch}, computesOnX86}, {factor, {underBoundary}}});
    return others;
}

std::vector<std::string> switchesAgainstFusion() {
    return {"GGML_CUDA_DISABLE_FUSION=1", "GGML_VK_DISABLE_FUSION=1", "GGML_CPU_DISABLE_FUSION=1"};
}

const Engine* engineOfOwner(std::string_view owner) {
    for (const Engine& engine : engines())
        if (std::ranges::count(engine.owners, owner) > 0)
            return &engine;
    return nullptr;
}

Tracer tracerOf(std::string_view engine) {
    const Engine* found = findEngine(engine);
    return found != nullptr ? found->tracer : Tracer::None;
}

const Engine* findEngine(std::string_view name) {
    for (const Engine& engine : engines())
        if (lowercase(engine.name) == lowercase(name))
            return &engine;
    return nullptr;
}

std::vector<std::string_view> recognisedLinesIn(std::string_view log, std::string_view engine) {
    std::vector<std::string> expressions;
    for (const Engine& each : engines())
        if (engine.empty() || each.name == engine)
            expressions.insert(expressions.end(), each.logLines.begin(), each.logLines.end());
    if (expressions.empty())
        return {};
    std::vector<std::string_view> lines = Pattern("(" + join(expressions, "|") + ")").findAll(log);
    std::set<std::string_view> seen;
    std::erase_if(lines, [&](std::string_view line) { return !seen.insert(line).second; });
    return lines;
}

} // namespace neartie
