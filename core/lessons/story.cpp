#include "lessons/story.h"

#include "base/text.h"
#include "evidence/float_bits.h"
#include "wording/pair_text.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

namespace neartie {
namespace {

using Topic = Chapter::Topic;

/// "1 part in 3,400,000"
std::string asOnePartIn(double share) {
    if (!(share > 1e-15))
        return "nothing";
    const double unit = std::pow(10, std::max(std::floor(-std::log10(share)) - 1, 0.0));
    return "1 part in " + grouped(static_cast<std::size_t>(std::max(std::round(1 / share / unit) * unit, 1.0)));
}

/// What a calculator that keeps three digits shows after each addition.
Table::Row onThreeDigits(const char* order, std::initializer_list<double> terms) {
    Table::Row row{order};
    double total = *terms.begin();
    for (const double term : std::span(terms).subspan(1)) {
        const double before = std::exchange(total, std::stod(fmt::format("{:.3g}", total + term)));
        row.emplace_back(fmt::format("{:g} + {:g} → {:g}", before, term, total));
    }
    return row;
}

Chapter calculatorChapter() {
    return {
        Topic::Calculator,
        "Why the order matters",
        "Imagine a calculator that keeps only three digits, and rounds after every addition. You give it four numbers: "
        "100, 0.4, 0.4 and 0.4. First you add them in that order. Then you add the small ones first.",
        {},
        {"Does it show the same total both times?", {"Yes", "No"}, 1},
        Table{"calculator",
              {"order", "first addition", "second", "third"},
              {onThreeDigits("100 first", {100, 0.4, 0.4, 0.4}), onThreeDigits("100 last", {0.4, 0.4, 0.4, 100})}},
        "100.4 needs four digits, so each 0.4 is rounded away. Together they make 1.2, which is large enough to count. "
        "Neither total is the true 101.2, and each order always gives its own. A computer does the same with about "
        "seven digits, and calls such a number a float."};
}

class Teller {
public:
    Teller(const Recording& recording, const Findings& findings, const FindingsText& text, TraceId id)
        : m_recording(recording), m_findings(findings), m_text(text), m_trace(findings.traces[id]),
          m_origin(m_trace.origin.value()), m_tracedPair{m_trace.answers[0], m_trace.answers[1]},
          m_showsTracedPair(m_trace.endsAtFork && !recording.traces[id].sides[0].anew &&
                            !recording.traces[id].sides[1].anew),
          m_pair(m_showsTracedPair ? m_tracedPair : pairToShow(recording, findings).value_or(m_tracedPair)),
          m_fork(pictureOf(m_pair, {"one answer", "the other"})) {}

    std::vector<Chapter> tell() const {
        std::vector<Chapter> chapters{twoAnswers()};
        const bool isRounding = m_origin.kind == Origin::Kind::Kernel;
        if (isRounding && m_origin.rows[0] != m_origin.rows[1])
            chapters.push_back(batch());
        if (isRounding)
            chapters.push_back(calculatorChapter());
        if (isRounding && m_origin.size && m_origin.sum)
            chapters.push_back(sum(*m_origin.sum, m_origin.size->farthest));
        if (m_origin.size)
            chapters.push_back(bits(m_origin.size->farthest));
        for (const std::optional<Chapter>& each : {growth(), std::optional(word()), cure(), cache()})
            if (each)
                chapters.push_back(*each);
        return chapters;
    }

private:
    /// The recording's own names for the two would mean nothing to a beginner.
    ForkPicture pictureOf(const Pair& pair, const std::array<const char*, 2>& labels) const {
        ForkPicture picture = forkPictureOf(m_recording, m_findings, pair);
        for (std::size_t side = 0; side < picture.answers.size(); ++side)
            picture.answers[side].label = labels.at(side);
        return picture;
    }

    bool textDiffers() const {
        return m_recording.payloadOf(m_pair.a).text() != m_recording.payloadOf(m_pair.b).text();
    }

    Chapter twoAnswers() const {
        const bool hasOtherWeights = m_origin.kind == Origin::Kind::Weights;
        const bool hasOtherInputs = m_origin.kind == Origin::Kind::Inputs;
        const bool samples =
            m_recording.study.samples(m_recording.armOf(m_pair.b), m_recording.answers[m_pair.b].prompt);
        return {
            Topic::TwoAnswers,
            "One question, two answers",
            fmt::format("A language model was asked the same question twice, with {}. These are its real answers. {}",
                        samples ? "its dice fixed to fall the same way" : "all randomness switched off",
                        textDiffers() ? "They begin alike, and part at the marked word."
                                      : "Their words are the same, but the numbers behind them are not."),
            ForkPicture{m_fork.prompt, m_fork.answers},
            {"What made them differ?",
             {"The model rolled dice after all", "The arithmetic was done otherwise", "It was a different model",
              "It was fed other numbers"},
             hasOtherWeights  ? 2U
             : hasOtherInputs ? 3U
                              : 1U},
            {},
            hasOtherWeights
                ? "The two ran with different numbers inside the model. The next pages follow that difference to the word."
            : hasOtherInputs
                ? "The server, which is the program that runs the model, read other numbers from its memory for the "
                  "same question. That need not be rounding, and may be a bug. The next pages follow it to the word."
                : "The question and the model were the same. But the server, which is the program that runs the "
                  "model, does not always do the arithmetic in the same way. The next pages follow that from one "
                  "number to the word."};
    }

    /// The step size at which the map shows the origin's operator to change, or else the larger one of the trace.
    std::size_t boundary() const {
        const auto [fewer, more] = std::ranges::minmax(m_origin.rows);
        std::size_t least = more;
        for (const Boundary& each : m_findings.map ? m_findings.map->boundaries : std::vector<Boundary>())
            if (each.rows > fewer && m_recording.map->lines[each.line].op == m_origin.op)
                least = std::min(least, each.rows.value_or(least));
        return least;
    }

    Chapter batch() const {
        constexpr std::size_t Steps = 8, FewestPromptRows = 8;
        BatchSketch sketch{.watchedStep = 4, .boundary = boundary()};
        const std::size_t promptRows = std::max(sketch.boundary + sketch.boundary / 4, FewestPromptRows);
        for (std::size_t arrival = 0; arrival < Steps; ++arrival) {
            BatchSketch::Arrival& own = sketch.arrivals.emplace_back();
            for (std::size_t step = 0; step < Steps; ++step)
                own.otherRows.push_back(step < arrival ? 0 : step == arrival ? promptRows : 1);
            const std::size_t rows = own.otherRows[sketch.watchedStep] + 1;
            own.crosses = rows >= sketch.boundary;
            own.sentence = fmt::format(
                "Your word {} is computed in a step of {}. {}", sketch.watchedStep + 1, counted(rows, "row"),
                own.crosses ? "That reaches the boundary, so these sums are added in another order."
                            : "That is under the boundary, so these sums are added as when you are alone.");
        }
        return {
            Topic::Batch,
            "You are not alone",
            "A server writes an answer in steps, one word or piece of a word in each. To be fast, it works for everyone at "
            "once: each step takes one row of numbers from every answer that is being written, and a row for every word of "
            "a question that has just arrived. The rows of one step are a batch.",
            {},
            {"A stranger's question shares a step with your word. Can that change your numbers?",
             {"Yes, although the rows never mix", "Yes, because their words leak into mine", "No, the rows never mix"},
             0},
            sketch,
            fmt::format(
                "A server has several ways to add up a long list of numbers, and picks one by the size of the step. In this recording, "
                "some sums changed their way at {}: a boundary. Drag the stranger's arrival until the marked step reaches it.",
                counted(sketch.boundary, "row"))};
    }

    Chapter sum(const TracedSum& traced, TwoFloats results) const {
        std::vector<std::string> terms;
        terms.reserve(traced.firstTerms.size());
        for (const double term : traced.firstTerms)
            terms.push_back(fmt::format("{:.4f}", term));
        Table table{"orders", {"", "rows in its step", "how it adds", "total"}};
        for (const std::size_t side : {0, 1}) {
            const std::optional<std::size_t> sums = traced.runningSums.at(side);
            table.rows.push_back(
                {side == 0 ? "A" : "B", m_origin.rows.at(side),
                 !sums ? "in its own order"
                 : *sums == 1
                     ? "from first to last"
                     : fmt::format("deals them like cards onto {} piles, adds up each pile, and then the piles", *sums),
                 fmt::format("{:#.9g}", results.at(side))});
        }
        table.rows.push_back({"a check", "", "with twice as many digits", fmt::format("{:#.9g}", traced.exact)});
        return {
            Topic::Sum,
            "One real sum",
            fmt::format(
                "Nearly all of a model's work is to multiply numbers in pairs and add up the products. Neartie looked "
                "inside the server for the first place where the two runs differed. This is one of the sums there. It has {} terms, and "
                "begins: {}, …",
                grouped(traced.terms), join(terms, ", ")),
            {},
            {"Both runs had the very same numbers to multiply. How alike are their totals?",
             {"Exactly the same", "Nearly the same", "Nothing alike"},
             std::abs(results[0] - results[1]) < std::abs(results[0]) / 2 ? 1U : 2U},
            table,
            traced.runningSums[0] && traced.runningSums[1]
                ? "It is the calculator again, with more digits. Neartie added the same terms in these two orders by itself, and "
                  "got just the totals that the server got."
                : "It is the calculator again, with more digits. Each way of adding rounds at other moments."};
    }

    Chapter bits(TwoFloats values) const {
        const int differing =
            std::popcount(std::bit_cast<std::uint32_t>(values[0]) ^ std::bit_cast<std::uint32_t>(values[1]));
        return {
            Topic::Bits,
            "The last bits",
            fmt::format(
                "A computer keeps a float as 32 bits, each a 0 or a 1. The first ones say how large it is, and the last ones "
                "are its finest digits. Where the two runs first differed, one number was {:.9g} in A, and {:.9g} in B.",
                values[0], values[1]),
            {},
            {"How many of its 32 bits differ?",
             {"Up to 4", "5 to 16", "More than 16"},
             differing <= 4    ? 0U
             : differing <= 16 ? 1U
                               : 2U},
            values,
            fmt::format(
                "{} of them, which is a difference of about {}. No reader could see that, but the model goes on calculating with it.",
                differing, asOnePartIn(std::abs((static_cast<double>(values[0]) - values[1]) / values[0])))};
    }

    std::optional<Chapter> growth() const {
        const std::size_t position = std::max(m_origin.position, m_trace.positionOfToken(0));
        std::vector<std::pair<std::string, double>> sizes;
        if (m_origin.size)
            sizes.emplace_back("first", m_origin.size->relative);
        for (const bool logits : {false, true})
            for (const MapCell& cell : m_trace.map)
                if (cell.position == position && cell.layer.has_value() != logits && cell.size > 0)
                    sizes.emplace_back(cell.layer ? std::to_string(*cell.layer + 1) : "end", cell.size);
        if (sizes.size() < 3 || !(sizes.front().second > 0))
            return std::nullopt;
        const auto [least, most] = std::ranges::minmax(sizes, {}, &decltype(sizes)::value_type::second);
        Growth chart{"How far the two runs lie apart after each layer. Equal steps up mean equal factors."};
        for (const auto& [name, size] : sizes)
            chart.stages.push_back(
                {name, {}, std::log(3 * size / least.second) / std::log(3 * most.second / least.second)});
        const double first = sizes.front().second, last = sizes.back().second;
        chart.stages.front().reading = asOnePartIn(first);
        chart.stages.back().reading = asOnePartIn(last);
        const bool grows = last > 3 * first;
        return Chapter{
            Topic::Growth,
            "Through the layers",
            "A model is a stack of layers, and each reads the numbers that the one before it wrote. At the end, it has a "
            "score, called a logit, for every word that could come next.",
            {},
            {"What becomes of the difference on its way through?",
             {"It fades away", "It stays about as small", "It grows"},
             grows              ? 2U
             : 3 * last < first ? 0U
                                : 1U},
            chart,
            fmt::format(
                "Taken over all the numbers of a layer, it began as {}, and ended as about {}.{}", asOnePartIn(first),
                asOnePartIn(last),
                grows
                    ? " Servers usually round to fewer digits on the way, to be fast, and rounding can magnify a difference: 0.49 "
                      "and 0.51 are close, but round to 0 and 1."
                    : "")};
    }

    /// A server gives no logits, but the gap between two of them is that between their logprobs.
    std::string logitsAtFork() const {
        const auto leadOf = [&](std::size_t side) {
            return std::log(m_fork.choices[side].probability.at(side).value_or(NAN) /
                            m_fork.choices[1 - side].probability.at(side).value_or(NAN));
        };
        return m_fork.choices.empty() || !std::isfinite(leadOf(0) + leadOf(1))
                   ? ""
                   : fmt::format(
                         "In A, the logit of “{}” was ahead by {:.5f}. In B, that of “{}” was ahead by {:.5f}. ",
                         trim(m_fork.choices[0].token), leadOf(0), trim(m_fork.choices[1].token), leadOf(1));
    }

    Chapter word() const {
        const PairFindings found = analysePair(m_recording, m_findings, m_pair.a, m_pair.b);
        const bool isNearTie = found.fork && found.fork->kind == ForkKind::NearTie;
        return {
            Topic::Word,
            "The word",
            joinSentences(
                {"The logits become percentages, and the word with the most is written. From the first difference on, "
                 "the percentages of the two runs are not quite the same.",
                 m_showsTracedPair
                     ? ""
                     : "This page shows the two answers of the first page, and the numbers so far were from another pair of the same recording."}),
            {},
            {"Which word did the different percentages change?",
             {"None", "One with a close rival", "One that had a clear lead"},
             !textDiffers()                                           ? 0U
             : found.fork && found.fork->kind == ForkKind::Suspicious ? 2U
                                                                      : 1U},
            m_fork,
            !textDiffers()
                ? "Every winner led by more than the difference, so a reader would notice nothing. A longer answer may not be so lucky."
                : fmt::format(
                      "The answers agreed for {}. {}{}From there on, each answer builds on its own words, and the two need "
                      "never meet again. That place is the fork.",
                      counted(found.comparison.fork.value_or(0), "step"),
                      isNearTie ? "Then came a near-tie: two words so close that the difference could swap them. " : "",
                      logitsAtFork())};
    }

    struct Outputs {
        std::size_t answers = 0;
        std::set<int> states;
        std::set<std::string_view> texts;
    };

    Outputs outputsOf(ArmId arm, PromptId prompt) const {
        Outputs outputs;
        for (const AnswerId id : m_recording.answers.ids()) {
            const RecordedAnswer& answer = m_recording.answers[id];
            if (const std::optional<int> state = m_findings.answers[id].state;
                state && answer.prompt == prompt && answer.variant.empty() && m_recording.startOf(id).arm == arm) {
                ++outputs.answers;
                outputs.states.insert(*state);
                outputs.texts.insert(answer.payload->text());
            }
        }
        return outputs;
    }

    std::optional<Chapter> cure() const {
        if (!m_findings.cure)
            return std::nullopt;
        const ArmId arm = m_findings.cure->arm;
        // The question of the first page if the cure was asked it, and otherwise the one that varied most.
        const PromptId first = m_recording.answers[m_pair.b].prompt;
        const auto merit = [&](PromptId each) {
            return std::tuple(outputsOf(arm, each).answers > 1, each == first,
                              outputsOf(ControlArm, each).states.size());
        };
        PromptId prompt = first;
        for (const PromptId each : m_recording.study.promptIds())
            prompt = merit(each) > merit(prompt) ? each : prompt;
        const Outputs before = outputsOf(ControlArm, prompt), after = outputsOf(arm, prompt);
        if (after.answers < 2)
            return std::nullopt;
        const Arm& cured = m_recording.study.arms[arm];
        return Chapter{
            Topic::Cure,
            "The cure",
            fmt::format(
                "{} The server was asked {} again and again, alone and in batches: first as it was, and then in this way.",
                cured.invariant
                    ? "If the order of adding is the trouble, the server can be made to keep one order, whatever "
                      "the size of the step. The routines that do so are called invariant kernels."
                    : fmt::format("Neartie searched for a setting that makes the server repeat, and found “{}”.",
                                  cured.name),
                prompt == first ? "the question of the first page" : "one question"),
            {},
            {"How many different results did it give in this way, down to the last bit?",
             {"One", "Fewer, but more than one", "As many as before"},
             after.states.size() == 1                     ? 0U
             : after.states.size() < before.states.size() ? 1U
                                                          : 2U},
            Table{"cure",
                  {"server", "times asked", "different texts", "different results, to the bit"},
                  {{"as it was", before.answers, before.texts.size(), before.states.size()},
                   {cured.invariant ? "with invariant kernels" : cured.name, after.answers, after.texts.size(),
                    after.states.size()}}},
            (after.states.size() == 1 ? "It still rounds, but always in the same way. " : "") +
                replaceAll(m_text.cure, "`", "")};
    }

    std::optional<Chapter> cache() const {
        const ProbeFindings* probe = m_findings.arms.front().probe(probe::Cache);
        if (probe == nullptr || probe->status != FactorStatus::Cause || !probe->clearestPair)
            return std::nullopt;
        const bool isFirstPair = m_recording.roundOf(m_pair.b).step == step::WarmRead;
        return Chapter{
            Topic::Cache,
            "Even when you are alone",
            "A server keeps what it worked out for a question in a cache. If the next question begins in the same way, it "
            "reads only the part that is new.",
            {},
            {"Back to the server without the cure. Nobody else uses it, and you ask twice. Are you safe?",
             {"Yes, nobody shares my steps", "No, the second time has other steps"},
             1},
            pictureOf(isFirstPair ? m_pair : *probe->clearestPair, {"read afresh", "from the cache"}),
            joinSentences(
                {isFirstPair
                     ? "The two answers that you have followed came about in just this way, with no stranger near."
                     : "",
                 "The first time, all the words of the question shared one large step. The second time, only what the cache "
                 "lacks is left to read, and so small a step can lie on the other side of a boundary. This is the cause that you "
                 "meet on your own computer."})};
    }

    const Recording& m_recording;
    const Findings& m_findings;
    const FindingsText& m_text;
    const TraceFindings& m_trace;
    const Origin& m_origin;

    Pair m_tracedPair;
    bool m_showsTracedPair;
    Pair m_pair; ///< The two answers that the learner reads.
    ForkPicture m_fork;
};

/// One that ends at a fork is best, and then one that has its sum.
std::optional<TraceId> traceToTell(const Findings& findings) {
    const auto merit = [&](TraceId id) {
        return std::pair(findings.traces[id].endsAtFork, findings.traces[id].origin.value().sum.has_value());
    };
    std::optional<TraceId> best;
    for (const TraceId id : findings.traces.ids())
        if (findings.traces[id].origin && (!best || merit(id) > merit(*best)))
            best = id;
    return best;
}

} // namespace

std::string obstacleToTelling(const Findings& findings) {
    return traceToTell(findings)
               ? ""
               : "A lesson needs a trace that names an operator, and this recording has none. `neartie trace` makes one, and masking a prompt leaves it out.";
}

std::vector<Chapter> storyOf(const Recording& recording, const Findings& findings, const FindingsText& text) {
    const std::optional<TraceId> trace = traceToTell(findings);
    if (!trace)
        throw Error(obstacleToTelling(findings));
    return Teller(recording, findings, text, *trace).tell();
}

std::string replyTo(const Guess& guess, std::size_t chosen) {
    return chosen == guess.right ? "Right." : fmt::format("The answer is: {}.", guess.options.at(guess.right));
}

} // namespace neartie
