#include "causes/lab_study.h"
#include "cli/cli_fixture.h"

#include "base/random.h"
#include "evidence/divergence.h"
#include "model/scoring.h"
#include "report/published_tables.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// One position with the `listed` likeliest of these probabilities, of which the first is chosen.
PayloadPtr positionWith(const std::vector<double>& probabilities, std::size_t listed) {
    std::vector<int> order(probabilities.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](int id) { return probabilities[id]; });
    PayloadBuilder builder;
    builder.addToken(0, "", Logprob::exactly(std::log(probabilities[0])));
    for (const int id : std::span(order).first(listed))
        builder.addTop(id, "", Logprob::exactly(std::log(probabilities[id])));
    return std::move(builder).build();
}

TEST(Divergence, IsExactWithEveryTokenAndALowerBoundWithFewer) {
    Random random(15);
    const auto distribution = [&] {
        std::vector<double> values(12);
        std::ranges::generate(values, [&] { return 0.01 + std::pow(random.fraction(), 4); });
        const double sum = std::reduce(values.begin(), values.end());
        std::ranges::transform(values, values.begin(), [&](double each) { return each / sum; });
        return values;
    };
    for (int trial = 0; trial < 200; ++trial) {
        const std::vector<double> p = distribution();
        const std::vector<double> q = distribution();
        const double truth = std::inner_product(p.begin(), p.end(), q.begin(), 0.0, std::plus(),
                                                [](double a, double b) { return a * std::log(a / b); });
        const Divergence whole = divergencesOf(*positionWith(p, 12), *positionWith(q, 12)).at(0);
        // A float32 softmax may be off by 1e-6, which the bounds allow for.
        ASSERT_LE(whole.kl, truth);
        ASSERT_GE(whole.klAtMost, truth);
        ASSERT_NEAR(whole.kl, truth, 1e-4);
        ASSERT_NEAR(whole.nllChange.value(), std::log(p[0] / q[0]), 1e-9);
        ASSERT_EQ(whole.sameLikeliest,
                  std::ranges::max_element(p) - p.begin() == std::ranges::max_element(q) - q.begin());
        const Divergence part = divergencesOf(*positionWith(p, 3), *positionWith(q, 3)).at(0);
        ASSERT_LE(part.kl, truth + 1e-9);
        ASSERT_LT(part.massCovered, 1);
        ASSERT_EQ(divergencesOf(*positionWith(p, 3), *positionWith(p, 3)).at(0).kl, 0);
    }
}

TEST(Bootstrap, ResamplesPromptsAndNotTokens) {
    // With thousands of tokens in each, resampling tokens would give almost no width.
    const Interval interval =
        bootstrapInterval(std::vector<Cluster>{{0, 5000}, {0, 5000}, {0, 5000}, {5000, 5000}}).value();
    EXPECT_EQ(interval.low, 0);
    EXPECT_EQ(interval.high, 0.75);
    EXPECT_FALSE(bootstrapInterval(std::vector<Cluster>{{1, 5000}}));
}

TEST(Scoring, FollowsItsRule) {
    EXPECT_EQ(isRightAnswer(" Paris\n", "Paris", ""), true);
    EXPECT_EQ(isRightAnswer("It is Paris", "Paris", ""), false);
    EXPECT_EQ(isRightAnswer("3 and 4 make $1,200.0.", "1200", ""), true);
    EXPECT_EQ(isRightAnswer("12, or else 13", "3 * 4 = 12\n#### 12", ""), false);
    EXPECT_EQ(isRightAnswer("pages 3-5", "5", "last-number"), true);
    EXPECT_EQ(isRightAnswer("it is \u2212$1{,}000", "-1000", ""), true);
    EXPECT_EQ(isRightAnswer("about .5", "0.5", ""), true);
    EXPECT_EQ(isRightAnswer("it is -5", "5", "last-number"), false);
    EXPECT_EQ(isRightAnswer("<think>Paris</think>Rome", "Par+is", "regex"), false);
    EXPECT_EQ(isRightAnswer("It is Paris", "Par+is", "regex"), true);
    EXPECT_EQ(isRightAnswer(std::string(300, 'a'), "(a+)+b", "regex"), false);
    EXPECT_EQ(isRightAnswer(std::string(200'000, 'a'), "^(a|b)*$", "regex"), true);
    EXPECT_EQ(isRightAnswer("a", "(", "regex"), std::nullopt);
    EXPECT_EQ(isRightAnswer("a", "", ""), std::nullopt);
}

Study qualityStudy(const std::vector<std::string>& flagsOfArms) {
    Study study = labStudy("");
    study.probes = {"quality"};
    study.starts = study.rounds = 2;
    study.prompts.push_back({.text = "Describe a morning in a harbour town"});
    study.arms.clear();
    for (const std::string& flags : flagsOfArms)
        study.arms.push_back(
            launching("neartie-lab", "--step-ms 1 " + flags, "arm " + std::to_string(study.arms.size())));
    return study;
}

TEST(Quality, IsExactlyZeroForAnEqualArmAndSetsAnotherAgainstBatching) {
    Study study = qualityStudy({"", "", "--bf16-logits"});
    study.probes.emplace_back("width");
    const Measured run(study, {.seed = 3});
    EXPECT_EQ(run.recording.starts.front().arm, ControlArm);
    const Quality& equal = run.findings.comparisons[0].quality.value();
    EXPECT_EQ(equal.tokens, Quality::Tokens::OfControl);
    EXPECT_EQ(equal.shift->top1.of, 48U);
    EXPECT_EQ(equal.shift->top1.count, 48U);
    EXPECT_EQ(equal.shift->largestKl, 0);
    EXPECT_EQ(equal.shift->nllChange->value, 0);
    const Quality& other = run.findings.comparisons[1].quality.value();
    EXPECT_EQ(other.shift->top1.of, 48U);
    EXPECT_GT(other.shift->kl.interval.value().low, 0);
    EXPECT_EQ(other.controlAcrossStarts.value().kl.value, 0);
    EXPECT_GT(other.controlUnderLoad.value().kl.value, 0);
    EXPECT_THAT(run.text.headline, HasSubstr("the top-k lists do not show which is larger"));
    EXPECT_THAT(run.text.headline, testing::StartsWith("“arm 2” does not match the control"));
    EXPECT_EQ(run.recording.startOf(run.findings.clearestPair->b).arm, 2);
}

TEST(Quality, ScoresAGivenTextAndFindsADifferenceThatOnlyThatReaches) {
    Study study = qualityStudy({"", "--bf16-logits"});
    study.prompts.resize(1);
    study.forcedText = " Rivers begin as rain on high ground";
    Recording recording = Measured(study).recording;
    // No mechanism of the lab spares its own answers, so the arm is given the control's.
    const auto ofControl = [&](AnswerId like) {
        for (const AnswerId id : recording.answers.ids())
            if (recording.startOf(id).arm == ControlArm &&
                recording.answers[id].variant == recording.answers[like].variant)
                return recording.answers[id].payload;
        return recording.answers[like].payload;
    };
    for (const AnswerId id : recording.answers.ids())
        if (recording.roundOf(id).probe != probe::Quality)
            recording.answers[id].payload = ofControl(id);
    const ArmComparison comparison = analyse(recording).comparisons.at(0);
    EXPECT_EQ(comparison.quality.value().tokens, Quality::Tokens::OfText);
    EXPECT_EQ(comparison.basis, ArmComparison::Basis::ForcedTokens);
    EXPECT_EQ(comparison.verdict, Verdict::Differs);
}

TEST(Quality, StopsAtEachForkWhereTokensCannotBeForcedAndSaysSo) {
    const FakeServer control({.llama = false});
    const FakeServer other({.behave = [](const FakeRequest&, FakeReply& reply) { reply.forkAt(5); }, .llama = false});
    Study study = quickStudy(attachedTo(control));
    study.arms.push_back(attachedTo(other, "other"));
    study.probes = {"quality"};
    const Measured run(study);
    const Shift& shift = run.findings.comparisons[0].quality->shift.value();
    EXPECT_EQ(shift.top1.of, 6U);
    EXPECT_EQ(shift.top1.count, 5U);
    EXPECT_EQ(shift.worst.position, 5U);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("only up to each fork"));
    EXPECT_EQ(run.arm().verdict, Verdict::NoDifferenceSeen);
}

TEST_F(Cli, QualityScoresExpectedAnswersInPairs) {
    const auto answering = [](std::string wrong) {
        return FakeOptions{.behave =
                               [wrong = std::move(wrong)](const FakeRequest& request, FakeReply& reply) {
                                   const bool isWrong = std::ranges::any_of(wrong, [&](char each) {
                                       return request.prompt.find(std::string("Q") + each) != std::string::npos;
                                   });
                                   reply.tokens.back().text = isWrong ? " 8" : " 7";
                               },
                           .llama = false,
                           .stepMs = 0};
    };
    const FakeServer control(answering("a"));
    const FakeServer other(answering("bcd"));
    write("p.csv", "prompt,Answer\nQa,7\nQb,7\nQc,7\nQd,7\nQe,7\nQf,\n");
    write(
        "s.toml",
        fmt::format(
            "probes = ['repeat']\nrounds = 2\nprompt_file = 'p.csv'\nrequest.max_tokens = 3\n[[arm]]\nurl = '{}'\n[[arm]]\nurl = '{}'\n",
            control.url(), other.url()));
    const Json quality = parseJson(run("run s.toml --json --out r").out)["comparisons"][0]["quality"];
    EXPECT_EQ(quality["accuracy"]["control"], (Json{{"count", 4}, {"of", 5}}));
    EXPECT_EQ(quality["accuracy"]["arm"], (Json{{"count", 2}, {"of", 5}}));
    EXPECT_EQ(quality["accuracy"]["right_to_wrong"], 3);
    EXPECT_EQ(quality["accuracy"]["wrong_to_right"], 1);
    EXPECT_DOUBLE_EQ(quality["accuracy"]["p"].get<double>(), 0.625);
    EXPECT_DOUBLE_EQ(quality["accuracy_change"]["value"].get<double>(), -0.4);
    EXPECT_EQ(parseJson(run("show r --json").out)["comparisons"][0]["quality"], quality);
    ASSERT_EQ(run("export r --out b.zip").status, 0);
    EXPECT_EQ(parseJson(run("show b.zip --json").out)["comparisons"][0]["quality"], quality);

    write("s.toml",
          "quality.score = 'regex'\nprompts = [{ prompt = 'a', expected = '(' }]\n[[arm]]\nurl = 'localhost:1'\n");
    EXPECT_THAT(run("run s.toml --dry-run").err, HasSubstr("no regular expression"));
}

TEST(Prefill, SetsEveryPositionOfAnAnswerAgainstItsRescoring) {
    for (const bool differs : {false, true}) {
        // This lab rounds a share of every prompt, and none of what it decodes.
        Study study = qualityStudy({differs ? "--fixed-share 0.9" : ""});
        study.probes = {"prefill"};
        study.starts = 1;
        const Measured run(study);
        ASSERT_NE(run.arm().prefill(), nullptr) << run.story();
        EXPECT_EQ(run.arm().prefill()->all.tokens, 48U);
        EXPECT_EQ(run.arm().prefill()->all.differing > 0, differs);
        EXPECT_EQ(run.findings.verdict, differs ? Verdict::Differs : Verdict::NoDifferenceSeen) << run.story();
        EXPECT_THAT(verdictOf(run.text),
                    HasSubstr(differs ? "How often: Read again as a prompt: logprobs" : "No difference"));
    }
}

TEST(Prefill, IsNoPassOnStandInsForLogprobs) {
    Study study = qualityStudy({"--fixed-share 0.9 --coarse-logprobs"});
    study.probes = {"prefill"};
    study.starts = 1;
    EXPECT_EQ(Measured(study).findings.verdict, Verdict::Inconclusive);
}

TEST(PublishedTables, CountPromptsTextsAndWidths) {
    const FakeServer control({.behave = [](const FakeRequest& request, FakeReply& reply) {
        if (request.concurrent > 1)
            reply.drift(-0.25);
        if (request.concurrent > 1 && request.serial % 4 == 0)
            reply.forkAt(5);
    }});
    const FakeServer other({.behave = [](const FakeRequest& request, FakeReply& reply) {
        if (request.prompt.find("story") != std::string::npos)
            reply.forkAt(0);
    }});
    Study study = quickStudy(attachedTo(control));
    study.arms.push_back(attachedTo(other, "other"));
    study.prompts.push_back({.text = "Hello"});
    const Measured run(study);
    std::map<std::string, Table> tables;
    for (const Section& section : publishedTables(run.recording, run.findings))
        tables[section.tables.front().name] = section.tables.front();
    EXPECT_EQ(tables["by-prompt"].texts().at(1).at(4), "no");
    EXPECT_EQ(tables["by-prompt"].texts().at(3).at(4), "1 of 2 identical");
    // Two repetitions of four copies, at once and staggered, and none of the solo answers.
    EXPECT_THAT(std::span(tables["under-load"].texts().at(1)).subspan(2, 2), ElementsAre("16", "2"));
    EXPECT_EQ(tables["under-load"].texts().at(1).at(5), "token 5");
    EXPECT_THAT(tables["first-token"].texts().at(1).at(2), testing::MatchesRegex("([0-9]+) of [0-9]+ repeat"));
    EXPECT_THAT(std::span(tables["by-width"].texts().at(1)).last(3), ElementsAre("8 of 8", "1", "0"));
    EXPECT_THAT(tables["drift-by-length"].texts().at(1), ElementsAre("1", "0.25", "0"));
}

} // namespace
} // namespace neartie::test
