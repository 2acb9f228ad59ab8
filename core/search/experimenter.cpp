#include "search/experimenter.h"

#include "analysis/spending.h"
#include "base/text.h"
#include "model/parts.h"
#include "model/workload.h"
#include "probes/as_sent_probe.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace neartie {
namespace {

/// Long enough for a late copy to join a batch and for the overlap to be witnessed. With logprobs, no more is needed.
constexpr int ShortAnswer = 12;
/// Without logprobs an answer must be long enough to meet a near-tie.
constexpr int AnswerThatCanFork = 96;

/// Whether the failure says that the request was too large, or that there were too many.
bool isRefusal(const Answer& answer) {
    constexpr std::array statuses{400, 413, 422, 429, 503};
    constexpr std::array phrases{"context size", "context length", "context window"};
    const auto isSaid = [error = lowercase(answer.error)](const char* phrase) { return contains(error, phrase); };
    return std::ranges::count(statuses, answer.httpStatus) > 0 || std::ranges::any_of(phrases, isSaid) ||
           (answer.outcome == Outcome::Cut && answer.payload->ending() == "length");
}

} // namespace

const Experimenter::Seen& Experimenter::seen() {
    if (!m_seen) {
        Recording recording = m_testbed.snapshot();
        Findings findings = analyse(recording);
        Estimates estimates(recording, findings.arms.front());
        m_seen.emplace(Seen{std::move(recording), std::move(findings), std::move(estimates)});
    }
    return *m_seen;
}

PromptId Experimenter::withLength(const Prompt& content, AnswerLength length) {
    if (!content.answers().isGenerated)
        return m_testbed.addPrompt(content);
    const Prompt own{.text = content.text,
                     .messages = content.messages,
                     .length = length,
                     .extra = content.extra,
                     .company = content.company};
    // A tool call that is cut short is no answer.
    return m_testbed.addPrompt(own.extra.empty() ? own : withoutField(own, "tools"));
}

PromptId Experimenter::madeFrom(PromptId original, Prompt changed) {
    changed.length = changed.length.value_or(AnswerLength{maxTokensOf({original})});
    return m_testbed.addPrompt(changed);
}

PromptId Experimenter::shortPrompt() {
    return withLength(study().prompts.front(), {std::min(ShortAnswer, limits().answerTokens), true});
}

bool Experimenter::hasLogprobs() {
    const PromptId prompt = shortPrompt();
    for (const Round& round : recording().rounds)
        if (round.prompt == prompt && round.isSolo() && !round.answers.empty() &&
            recording().answers[round.answers.front()].whole())
            return recording().payloadOf(round.answers.front()).grade() >= Grade::Decimals;
    return true;
}

Shape Experimenter::baseShape() {
    const AnswerLength longer{std::min(AnswerThatCanFork, limits().answerTokens), true};
    return {hasLogprobs() ? shortPrompt() : withLength(study().prompts.front(), longer),
            std::min(BaseWidth, limits().width)};
}

bool Experimenter::controlAnswers() {
    // Until the server has been met, it is not known what kind of prompts it takes.
    if (recording().rounds.empty() || (m_open && m_stage != Stage::Opened))
        open(ControlArm);
    const auto answered = [&, prompt = shortPrompt()] {
        return std::ranges::any_of(recording().answers,
                                   [&](const RecordedAnswer& each) { return each.prompt == prompt && each.whole(); });
    };
    // The start that failed is made good only by another.
    if (!answered() || !control().failedStarts.empty())
        open(ControlArm);
    return answered();
}

std::vector<std::string> Experimenter::everyProbe() const {
    std::vector<std::string> names;
    for (const Probe* probe : probesOf(study()))
        if (const Probe::Acts acts = probe->traits().acts;
            acts == Probe::Acts::InItsRounds || acts == Probe::Acts::OnItsOwn)
            names.emplace_back(probe->name());
    return names;
}

ArmId Experimenter::addTrial(const std::vector<std::string>& switches) {
    endStart();
    m_seen.reset();
    return m_testbed.addTrial(switches);
}

void Experimenter::mapKernels(double share) {
    // With less, only a part of even a small model would be mapped.
    constexpr double FewestSeconds = 20;
    const double seconds = share * m_meter.secondsLeftInStep();
    if (seconds < FewestSeconds)
        return;
    endStart();
    m_meter.report(recording().study.arms.front().name, {ControlArm}, "mapping the kernels");
    m_testbed.mapKernels(seconds);
    m_seen.reset();
}

void Experimenter::endStart() {
    if (std::exchange(m_open, std::nullopt)) {
        m_testbed.close();
        m_seen.reset();
    }
}

PlanContext Experimenter::contextOf(ArmId arm, Shape shape) {
    PlanContext context{.study = study(),
                        .arm = study().arms[arm],
                        .seed = recording().seed,
                        .prompts = {shape.prompt},
                        .widths = {shape.width}};
    // Until this arm's server is met, it is taken to be like the last one.
    for (const Start& start : recording().starts)
        context.capabilities = start.metServer() ? start.capabilities : context.capabilities;
    return context;
}

std::vector<Block> Experimenter::plan(const Experiment& experiment) {
    const bool isOpen = m_open && m_open->arm == experiment.arm;
    return planExperiment(contextOf(experiment.arm, experiment.shape), experiment,
                          nextRepetitionOf(recording(), experiment),
                          isOpen && m_promptsWithBaseline.contains(experiment.shape.prompt) ? &m_lastBlock : nullptr);
}

bool Experimenter::affords(const Experiment& experiment, double share) {
    return affords(experiment, plan(experiment), share);
}

bool Experimenter::affords(const Experiment& experiment, std::span<const Block> blocks, double share) {
    const int maxTokens = maxTokensOf(experiment.shape);
    double seconds = m_open && m_open->arm == experiment.arm ? 0 : estimates().secondsToLaunch();
    std::int64_t tokens = 0;
    for (const Block& block : blocks) {
        for (const PlannedRound& round : block.onlyIf ? std::span<const PlannedRound>() : block.rounds) {
            seconds += estimates().secondsOf(round, study().prompts[round.prompt], maxTokens);
            tokens += std::int64_t{round.answers()} * maxTokens;
        }
    }
    return seconds <= share * m_meter.secondsLeftInStep() &&
           (limits().generatedTokens == 0 || tokens + tokensSpent() <= limits().generatedTokens);
}

std::int64_t Experimenter::tokensSpent() {
    std::int64_t tokens = 0;
    for (const ArmId arm : recording().study.armIds())
        tokens += spendingOf(recording(), arm).generatedTokens;
    return tokens;
}

void Experimenter::onItsOwnStarts(const std::function<void()>& work) {
    try {
        endStart();
        work();
        endStart();
    } catch (const StartError&) {
        // The recording has the error. But a job that Slurm ended says nothing of the switches.
        if (const Start& last = recording().starts.back(); last.wasInterrupted() || last.arm == ControlArm)
            throw;
    }
}

void Experimenter::start(ArmId arm) {
    if (m_open && m_open->arm == arm)
        return;
    endStart();
    // A start that was stopped or failed is repeated under its own number.
    const auto pass = std::ranges::count_if(
        recording().starts, [&](const Start& start) { return start.arm == arm && start.status == Status::Finished; });
    const PlannedStart planned{arm, static_cast<int>(pass)};
    m_armName = recording().study.arms[arm].name;
    m_meter.report(m_armName, planned, study().arms[arm].launched() ? "starting the server" : "connecting");
    m_seen.reset();
    m_testbed.open(planned);
    m_open = planned;
    m_stage = Stage::Started;
    m_promptsWithBaseline.clear();
}

void Experimenter::open(ArmId arm) {
    start(arm);
    if (m_stage == Stage::Opened)
        return;
    sendOpening(shortPrompt(), std::exchange(m_stage, Stage::Opened) == Stage::Started);
    if (!hasLogprobs())
        sendOpening(baseShape().prompt, false);
}

void Experimenter::sendOpening(PromptId prompt, bool first) {
    constexpr int SolosOfFirstStart = 4;
    const auto [arm, pass, node] = m_open.value();
    const PlanContext context = contextOf(arm, {prompt, 1});
    Block opening = planOpening(context, inOrderOfSending(context, probesOf(study())), prompt,
                                arm == ControlArm && pass == 0 ? SolosOfFirstStart : 2);
    if (!first) {
        std::erase_if(opening.rounds, [](const PlannedRound& round) { return round.step == step::WarmUp; });
        opening.rounds.erase(opening.rounds.begin());
        std::ranges::move(planPriming(context, prompt, 0), std::inserter(opening.rounds, opening.rounds.begin()));
    }
    sendBlock(opening, false);
    m_promptsWithBaseline.insert(prompt);
}

bool Experimenter::wasRefused(const SentRound& sent) {
    const auto firstFailure = std::ranges::find_if(sent.answers, &Answer::failed);
    const auto failedOtherwise = [](const Answer& answer) { return answer.failed() && !isRefusal(answer); };
    const auto differs = [&](AnswerId id) { return findings().answers[id].against.differs(); };
    // A difference always counts, so a round that has one stays.
    if (firstFailure == sent.answers.end() || std::ranges::any_of(sent.answers, failedOtherwise) ||
        std::ranges::any_of(recording().rounds[sent.id].answers, differs))
        return false;
    const Shape shape{sent.round.prompt, sent.round.width};
    if (promptOf(shape).company || promptOf(shape).isSentAsItIs())
        m_testbed.reject(
            sent,
            fmt::format(
                "The server turned down a request that Neartie had made up or changed, so that was left out ({}).",
                shortened(firstFailure->error, 160)));
    else
        m_testbed.reject(
            sent,
            fmt::format(
                "The server turned down width {} with a prompt of about {} and answers of {}, so that was left out ({}).",
                shape.width, counted(estimates().promptTokensOf(promptOf(shape)), "token"), grouped(maxTokensOf(shape)),
                shortened(firstFailure->error, 160)));
    m_seen.reset();
    return true;
}

std::optional<SentRound> Experimenter::sendRound(const PlannedRound& round, const std::string& block) {
    const PlannedStart open = m_open.value();
    m_meter.report(m_armName, open, describeRound(round));
    m_seen.reset();
    // If sending throws, the start has ended.
    m_open.reset();
    std::optional<SentRound> sent = m_testbed.send(round, block);
    m_open = open;
    m_meter.countRound();
    return sent;
}

Sent Experimenter::sendBlock(const Block& block, bool mayBeRefused) {
    m_lastBlock = block;
    for (const PlannedRound& round : block.rounds)
        if (const std::optional<SentRound> sent = sendRound(round, block.name);
            sent && mayBeRefused && wasRefused(*sent))
            return Sent::Refused;
    return Sent::Done;
}

std::size_t Experimenter::sendWorkload(Purpose purpose, ArmId arm, std::string_view step, int repetition,
                                       std::size_t mostRequests) {
    constexpr int MostFailuresInARow = 3;
    const int width = std::min(BaseWidth, limits().width);
    const std::string name = fmt::format("{} {}, {}, {}", probe::AsSent, repetition, step, nameOf(purpose));
    std::vector<PlannedRound> rounds =
        planWorkload(contextOf(arm, {PromptId{}, width}), step, repetition, mostRequests);
    std::size_t sent = 0;
    for (const Round& round : recording().rounds)
        sent +=
            round.block == name && round.finished && recording().starts[round.start].arm == arm && round.step == step
                ? round.answers.size()
                : 0;
    if (sent >= std::min(requestsOf(study()).size(), mostRequests))
        return sent;

    // The user's warm-up requests must come first, and the opening has those.
    study().warmup.empty() ? start(arm) : open(arm);
    m_stage = std::max(m_stage, Stage::SentWorkload);
    // The findings are not asked for between rounds, because that would put pauses into the workload.
    std::int64_t tokens = tokensSpent();
    sent = 0;
    for (int failures = 0; PlannedRound & round : rounds) {
        const std::int64_t most = std::int64_t{round.answers()} * maxTokensOf({round.prompt});
        if (m_meter.secondsLeftInStep() <= 0 || failures == MostFailuresInARow ||
            (limits().generatedTokens > 0 && tokens + most > limits().generatedTokens))
            break;
        round.aim = {purpose, probe::AsSent, 0};
        m_lastBlock = {name, repetition, {round}};
        const std::vector<RecordedAnswer> answers = sendRound(round, name).value().answers;
        failures = std::ranges::all_of(answers, &Answer::failed) && !answers.empty() ? failures + 1 : 0;
        for (const Answer& answer : answers)
            tokens += answer.counts.generatedTokens.value_or(most / round.answers());
        sent += round.requests.size();
    }
    return sent;
}

Sent Experimenter::send(const Experiment& experiment) {
    const bool wantsNewStart = std::ranges::any_of(experiment.probes, actsOncePerStart);
    std::vector<Block> blocks = plan(experiment);
    if (blocks.empty() && !wantsNewStart)
        return Sent::Done;
    // A baseline is of no use without the block that follows it.
    if (!affords(experiment, std::span(blocks).first(std::min<std::size_t>(blocks.size(), 2))))
        return Sent::OverBudget;
    if (wantsNewStart)
        endStart();
    open(experiment.arm);
    blocks = plan(experiment);
    for (const Block& block : blocks) {
        if (block.onlyIf && !block.onlyIf(m_testbed.earlier()))
            continue;
        if (!affords(experiment, {&block, 1}))
            return Sent::OverBudget;
        if (sendBlock(block, experiment.mayBeRefused) == Sent::Refused)
            return Sent::Refused;
        m_promptsWithBaseline.insert(experiment.shape.prompt);
    }
    return Sent::Done;
}

Sent Experimenter::repeat(Experiment experiment, int repetitions) {
    const std::vector<std::string> probes = experiment.probes;
    for (int repetition = 0; repetition < repetitions; ++repetition) {
        experiment.probes = probes;
        std::erase_if(experiment.probes, [&](const std::string& probe) {
            return repetitionsSentOf(recording(), experiment, probe) > repetition;
        });
        if (const Sent sent = send(experiment); sent != Sent::Done)
            return sent;
    }
    return Sent::Done;
}

Attempts Experimenter::gather(const Experiment& experiment, std::size_t wanted, Until until) {
    const std::string& probe = experiment.probes.front();
    const auto attempts = [&] {
        return attemptsAt(findings().arms[experiment.arm].attemptsUnder(probe), experiment.shape,
                          actsOncePerStart(probe) ? Purpose::None : experiment.purpose);
    };
    // A repetition that fails gives no attempt, and a first start gives none for a restart. So the repetitions are
    // bounded too.
    for (std::size_t sent = 0; sent <= wanted; ++sent) {
        const Share share = shareThatDiffers(attempts());
        if (share.of >= wanted || (until == Until::Difference && share.count > 0) || send(experiment) != Sent::Done)
            break;
    }
    return attempts();
}

} // namespace neartie
