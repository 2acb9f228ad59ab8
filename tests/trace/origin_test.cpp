#include "trace/made_up_trace.h"

#include "base/random.h"
#include "base/text.h"
#include "support/paths.h"
#include "support/program.h"
#include "trace/ranks.h"
#include "trace/trace_file.h"
#include "wording/trace_text.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Tracing : public testing::Test {
protected:
    Tracing() { b.margin = 1.5; }

    void analyse(const Recording& recording) {
        found = analyseTrace(recording, recording.traces.front());
        text = textOfTrace(recording, recording.traces.front(), found);
    }
    Origin origin() {
        analyse(recordingOfTrace(a, b));
        return found.origin.value();
    }

    MadeUpTrace a, b;
    TraceFindings found;
    TraceText text;
};

TEST_F(Tracing, TheOriginIsTheFirstOutputInTheOrderOfComputation) {
    // Position 0 comes first in the sequence, but its step reaches layer 2 only after layer 1 of every row.
    b.changed = {{0, "2 NORM 0"}, {3, "1 ATTEND 0"}, {2, "1 ATTEND 0"}, {2, "1 ADD 0"}, {4, "0 NORM 0"}};
    a.rowsOfSteps = {2, 2, 1, 1};
    EXPECT_THAT(origin(),
                testing::AllOf(testing::Field(&Origin::tensor, "ATTEND-1"), testing::Field(&Origin::position, 2U)));
    EXPECT_EQ(text.headline, "ATTEND in layer 1 gives different bits when the step grows from 2 rows to 4.");
    b.rowsOfSteps = {1, 3, 1, 1};
    EXPECT_EQ(origin().tensor, "NORM-2");
}

TEST_F(Tracing, EqualAnswersHaveNoOriginAndUnequalOnesWithEqualOperatorsSaySo) {
    analyse(recordingOfTrace(a, a));
    EXPECT_EQ(text.headline, "No operator's output differs between these two answers.");
    EXPECT_EQ(found.hashesCompared, 6 * 9 + 3U);
    analyse(recordingOfTrace(a, b));
    EXPECT_FALSE(found.origin);
    EXPECT_THAT(text.detail, HasSubstr("after the logits"));
}

TEST_F(Tracing, ResultsFurtherApartThanTheirErrorsHadOtherInputs) {
    b.changed = {{2, "1 ATTEND 0"}};
    const auto kindWithErrors = [&](const std::string& error) {
        Recording recording = recordingOfTrace(a, b);
        recording.traces.front().closerLook =
            R"({"mended": "1 ATTEND 0", "origin": true, "size": {"relative": 0.1, "farthest": [1, 1.2]}})"
            "\n{\"operator\": 0, \"error\": " +
            error + "}\n{\"operator\": 1, \"error\": 1e-7}\n";
        analyse(recording);
        return found.origin.value().kind;
    };
    EXPECT_EQ(kindWithErrors("0.2"), Origin::Kind::Kernel);
    EXPECT_EQ(kindWithErrors("1e-7"), Origin::Kind::Inputs);
}

TEST_F(Tracing, NothingIsComparedPastAForkOrAnotherPrompt) {
    b.changed = {{4, "0 NORM 0"}};
    b.tokens[4] = 99;
    analyse(recordingOfTrace(a, b));
    EXPECT_FALSE(found.origin || found.promptsDiffer);
    b.tokens[1] = 99;
    analyse(recordingOfTrace(a, b));
    EXPECT_THAT(text.headline, HasSubstr("different tokens, from position 1"));
    b.changed = {{0, "0 NORM 0"}};
    EXPECT_EQ(origin().position, 0U);
    EXPECT_THAT(text.headline, HasSubstr("different tokens, from position 1"));
}

TEST_F(Tracing, NothingIsComparedPastTheTokensForWhichBWasFaithful) {
    b.changed = {{5, "0 NORM 0"}};
    Recording recording = recordingOfTrace(a, b);
    recording.traces.front().sides[1].tokens = 2;
    analyse(recording);
    EXPECT_FALSE(found.origin);
    EXPECT_THAT(text.evidence, HasSubstr("only for its first 2 tokens"));
}

TEST_F(Tracing, OtherWeightsAreToldFromAnotherLayoutOfTheSameOnes) {
    b.changed = {{0, "1 NORM 0"}};
    b.nodes[3]["weights"]["hash"] = "2";
    EXPECT_EQ(origin().kind, Origin::Kind::Weights);
    EXPECT_THAT(found.differingWeights, ElementsAre("norm.1"));
    b.nodes[3]["weights"]["layout"] = "CPU_REPACK";
    EXPECT_EQ(origin().kind, Origin::Kind::Settings);
    EXPECT_THAT(found.differingWeights, testing::IsEmpty());
}

TEST_F(Tracing, OtherGraphsAreComparedWhereTheyMeetAgain) {
    b.nodes[1].update({{"key", "0 SOFT_MAX 0"}, {"op", "SOFT_MAX"}});
    b.changed = {{1, "0 SOFT_MAX 0"}, {1, "0 ADD 0"}};
    EXPECT_EQ(origin().kind, Origin::Kind::Graphs);
    EXPECT_THAT(text.headline, HasSubstr("A runs ATTEND where B runs SOFT_MAX, and ADD-0"));
    b.changed = {{1, "2 ATTEND 0"}};
    EXPECT_EQ(origin().kind, Origin::Kind::Kernel);
    EXPECT_TRUE(found.graphsDiffer);
}

TEST_F(Tracing, AnExtraOperatorIsNotMistakenForItsNamesake) {
    b.nodes.insert(b.nodes.begin(), b.nodes[0]);
    b.nodes[1]["key"] = "0 NORM 1";
    b.changed = {{0, "0 NORM 0"}};
    analyse(recordingOfTrace(a, b));
    EXPECT_FALSE(found.origin);
}

TEST_F(Tracing, AnOperatorThatWasNotHashedStaysUnderSuspicion) {
    a.nodes[1]["hashed"] = b.nodes[1]["hashed"] = false;
    b.changed = {{0, "0 ADD 0"}};
    EXPECT_EQ(origin().op, "ADD");
    EXPECT_THAT(text.detail, HasSubstr("may have begun just before, in ATTEND"));
}

TEST_F(Tracing, TheMapAndTheScheduleShowWhereItIsBorn) {
    b.changed = {{4, "1 ADD 0"}};
    EXPECT_EQ(origin().estimatedSize, 0.5);
    EXPECT_EQ(found.map.size(), 6 * 3 + 3U);
    for (const MapCell& cell : found.map)
        EXPECT_EQ(cell.size, cell.position == 4 && cell.layer == 1 ? 0.5 : 0);
    EXPECT_EQ(found.schedules[1].stepOfOrigin, 1U);
    EXPECT_THAT(found.schedules[1].parts, ElementsAre(testing::Field(&Schedule::Part::decodes, false),
                                                      testing::Field(&Schedule::Part::decodes, true), testing::_));
}

TEST_F(Tracing, ATraceOfOtherAnswersOrWithAGapIsNeverReadAsAgreement) {
    const PayloadPtr answer = answerWithMargins({1, 1, 1});
    const std::string whole = a.text();
    for (const std::string& file :
         {b.text(), withHashesOfOnly(whole, {1, 2, 3, 4, 5}), whole.substr(0, whole.size() - 1), std::string(),
          replaceAll(whole, R"("trace":1)", R"("trace":2)"), replaceAll(whole, "0000cafe", "--------"),
          replaceAll(whole, " 0\"", " x 0\"")}) {
        analyse(recordingOfTrace({answer, answer}, {whole, file}));
        EXPECT_FALSE(found.wasRead()) << file;
        EXPECT_THAT(text.headline, HasSubstr("cannot be read"));
    }
}

TEST_F(Tracing, ADamagedFileIsAFindingAndNeverACrash) {
    Random random(1);
    b.changed = {{1, "1 ADD 0"}};
    std::set<bool> outcomes;
    for (int trial = 0; trial < 500; ++trial) {
        std::string file = b.text();
        const std::size_t digit = file.find_first_of("0123456789", random.below(file.size() - 100));
        file.replace(digit, 1, std::array{"-1", "9", "99999999999", "", "1e999", "null"}.at(random.below(6)));
        analyse(recordingOfTrace({answerWithMargins({1, 1, 1}), answerWithMargins({1.5, 1.5, 1.5})}, {a.text(), file}));
        outcomes.insert(found.wasRead());
    }
    EXPECT_EQ(outcomes.size(), 2U);
}

TEST_F(Tracing, ADraftedForkGetsItsMarginsFromTheTrace) {
    // Tokens 14 and 15 follow in both. Then A takes 7 over 8 by 0.125, and B takes 8 by 0.25.
    std::array<PayloadPtr, 2> answers;
    std::array<std::string, 2> files;
    for (const int side : {0, 1}) {
        PayloadBuilder builder;
        builder.addToken(14, "a", Logprob::exactly(-0.5));
        builder.addTop(14, "a", Logprob::exactly(-0.5));
        builder.addTop(8, "b", Logprob::exactly(-1.5));
        builder.addToken(15, "c", Logprob::placeholder());
        builder.addToken(7 + side, "d", Logprob::placeholder());
        answers.at(side) = std::move(builder).build();
        MadeUpTrace made;
        made.tops = {
            {3, Json::parse("[14, 1, [[14, -0.5], [8, -1.5]]]")},
            {4, Json::parse(side == 0 ? "[15, 1, [[15, -0.5], [8, -1.5]]]" : "[15, 1.5, [[15, -0.5], [8, -2]]]")},
            {5, Json::parse(side == 0 ? "[7, 0.125, [[7, -1], [8, -1.125]]]" : "[8, 0.25, [[8, -1], [7, -1.25]]]")}};
        files.at(side) = made.text();
    }
    analyse(recordingOfTrace(answers, files));
    const ForkJudgement fork = found.draftedFork.value();
    EXPECT_EQ(std::tuple(fork.position, fork.marginA, fork.marginB), std::tuple(2U, 0.125, 0.25));
    EXPECT_EQ(fork.kind, ForkKind::NearTie);
}

TEST_F(Tracing, AnOperatorWithNoHashIsNamedEvenIfEqualOnesRanAfterIt) {
    a.nodes[1]["hashed"] = false;
    a.nodes[4]["unhashed_sources"] = {1};
    b = a;
    analyse(recordingOfTrace(a, b));
    EXPECT_THAT(text.evidence, testing::HasSubstr("Some outputs of ATTEND could not be divided into rows"));

    b.changed = {{0, "1 ATTEND 0"}};
    analyse(recordingOfTrace(a, b));
    EXPECT_THAT(found.origin.value().notCompared[1], testing::ElementsAre("ATTEND"));

    a.nodes[1]["weights"] = {{"name", "conv.0"}, {"hash", "1"}};
    b.nodes[1]["weights"] = {{"name", "conv.0"}, {"hash", "2"}};
    analyse(recordingOfTrace(a, b));
    EXPECT_EQ(text.headline,
              "The weights differ: ATTEND in layer 0 gives the first different bits, and it reads conv.0.");
}

/// Runs tiny_model.py, which asks one prompt alone and then in a batch.
class TracingPyTorch : public Tracing {
protected:
    void trace(const std::string& fault, const std::string& script = "tiny_model.py") {
        const TemporaryFolder folder;
        const Program::Result ran =
            Program(folder.path(), {"/usr/bin/python3", "-B", sourceFolder() / "tests/trace" / script, fault},
                    {"PYTHONPATH=" + installedHelper("neartie-tracer-python").string()})
                .wait();
        if (contains(ran.err, "No module named 'torch'"))
            GTEST_SKIP() << "SKIPPED: install python3-torch";
        ASSERT_EQ(ran.status, 0) << ran.err;
        const Json margins = parseJson(ran.out);
        std::vector<std::string> files;
        for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
            if (entry.path().filename() != "trace-round")
                files.push_back(readFile(entry.path()));
        const std::string file = withRanksJoined(files).back();
        analyse(recordingOfTrace({answerWithMargins(margins[0], NoId), answerWithMargins(margins[1], NoId)},
                                 {file, file}, {0, 1}));
        ASSERT_TRUE(found.wasRead()) << text.headline;
    }
};

TEST_F(TracingPyTorch, FindsAPlantedModuleThatDependsOnTheBatch) {
    if (trace("module"); IsSkipped() || HasFailure())
        return;
    EXPECT_EQ(text.headline, "SplitSum in layer 2 gives different bits when the step grows from 5 rows to 15.");
    EXPECT_EQ(found.origin.value().tensor, "layers.2.mix");
    EXPECT_THAT(found.origin.value().estimatedSize.value(), testing::AllOf(testing::Gt(1e-9), testing::Lt(1e-5)));
    EXPECT_EQ(found.schedules[1].widest, 3U);
}

TEST_F(TracingPyTorch, FollowsAnotherRankAndPromptLogprobsInTheNewestVllm) {
    if (trace("", "fake_vllm.py"); IsSkipped() || HasFailure())
        return;
    EXPECT_EQ(found.origin.value().tensor, "language_model.layers.2.mix");
    EXPECT_EQ(found.promptLength, 3U);
    EXPECT_EQ(found.positions, 5U);
}

TEST_F(TracingPyTorch, BlamesTheCallerForCodeBetweenItsModules) {
    if (trace("caller"); IsSkipped() || HasFailure())
        return;
    EXPECT_EQ(found.origin.value().op, "Layer");
    EXPECT_EQ(found.origin.value().tensor, "input of layers.1.norm");
}

TEST_F(TracingPyTorch, FindsNothingInAModelThatDoesNotDependOnTheBatch) {
    if (trace("none"); IsSkipped() || HasFailure())
        return;
    EXPECT_FALSE(found.origin) << text.headline;
    EXPECT_GT(found.hashesCompared, 100U);
}

} // namespace
} // namespace neartie::test
