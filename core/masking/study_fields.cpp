// Each struct is taken apart by a structured binding. So a new member does not compile until it has a name here, and
// whoever adds it has to decide how it is masked.

#include "masking/study_fields.h"

#include <utility>

namespace neartie {
namespace {

using FieldKind = StudyField::Kind;

void visitText(const FieldVisitor& visit, FieldKind kind, const std::string& name, std::string& text) {
    visit({kind, name, {&text, 1}});
}

void visitPrompts(std::vector<Prompt>& prompts, const FieldVisitor& visit) {
    for (auto& [text, messages, body, route, length, expected, extra, turns, company] : prompts) {
        visitText(visit, FieldKind::Prompt, {}, text);
        visitText(visit, FieldKind::Prompt, {}, expected);
        visitText(visit, FieldKind::Request, "messages", messages);
        visitText(visit, FieldKind::Request, {}, body);
        visitText(visit, FieldKind::Request, {}, extra);
        visitText(visit, FieldKind::Route, {}, route);
    }
}

template <typename Settings>
void visitRequest(Settings& settings, const FieldVisitor& visit) {
    auto& [maxTokens, topLogprobs, timeout, stream, chat, temperature, seed, extra] = settings;
    visitText(visit, FieldKind::Request, {}, extra);
}

} // namespace

void forEachField(Arm& arm, const FieldVisitor& visit) {
    auto& [name, command, url, engine, model, apiKeyEnv, pastedKey, headers, env, cwd, fresh, edits, stop, ssh, slurm,
           readyTimeout, stopTimeout, request, widths, compare, invariant, sweepValue, switches] = arm;
    visit({FieldKind::Command, {}, command});
    visit({FieldKind::Command, {}, stop});
    visit({FieldKind::Switches, {}, switches});
    visit({FieldKind::Ssh, {}, ssh});
    visit({FieldKind::Slurm, {}, slurm ? std::span(*slurm) : std::span<std::string>()});
    visit({FieldKind::FilePath, {}, fresh});
    visitText(visit, FieldKind::FilePath, {}, cwd);
    visitText(visit, FieldKind::Url, {}, url);
    visitText(visit, FieldKind::Value, "model", model);
    visitText(visit, FieldKind::Key, "Authorization", pastedKey);
    for (auto& [header, value] : headers)
        visitText(visit, FieldKind::Header, header, value);
    for (auto& [variable, value] : env)
        visitText(visit, variable == apiKeyEnv ? FieldKind::Key : FieldKind::Value, variable, value);
    for (std::pair<std::string, std::string> edit : std::exchange(edits, {})) {
        visitText(visit, FieldKind::FilePath, {}, edit.first);
        visitText(visit, FieldKind::Value, "edit", edit.second);
        edits.insert(std::move(edit));
    }
    visitRequest(request, visit);
    visitText(visit, FieldKind::Label, {}, name);
    visitText(visit, FieldKind::Label, {}, sweepValue);
}

void forEachField(Study& study, const FieldVisitor& visit) {
    // The folder and the notes are not stored with the study.
    auto& [name, probes, starts, nodes, rounds, widths, prompts, workload, warmup, sweep, load, cache, history, quality,
           forcedText, request, arms, folder, notes, investigation] = study;
    for (Arm& arm : arms)
        forEachField(arm, visit);
    visitRequest(request, visit);
    visitPrompts(prompts, visit);
    auto& [calls, leftOut] = workload;
    for (auto& [group, route, body] : calls) {
        visitText(visit, FieldKind::Route, {}, route);
        if (body)
            visitText(visit, FieldKind::Request, {}, *body);
    }
    visit({FieldKind::Label, {}, leftOut});
    visitPrompts(warmup, visit);
    auto& [between] = history;
    visitPrompts(between, visit);
    if (load) {
        auto& [answers, concurrency, traffic] = *load;
        visitPrompts(traffic, visit);
    }
    if (sweep)
        visit({FieldKind::Label, {}, sweep->values});
    visitText(visit, FieldKind::Prompt, {}, forcedText);
    visitText(visit, FieldKind::Label, {}, name);
}

} // namespace neartie
