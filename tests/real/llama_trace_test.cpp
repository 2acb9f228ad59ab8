#include "real/llama_fixture.h"
#include "real/traced.h"

#include "base/random.h"
#include "bundle/operator_export.h"
#include "support/program.h"

#include <fmt/format.h>

#include <cstring>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class RealTrace : public RealLlama {
protected:
    static Study briefly(const char* probe, std::vector<Arm> arms) {
        Study study = feynman(std::move(arms));
        study.probes = {probe};
        study.rounds = 1;
        study.widths = {3};
        study.request.maxTokens = 3;
        study.cache = {.prefixTokens = 8, .suffixTokens = 4};
        return study;
    }

    /// Builds the exported program against the ggml that lies beside the server, and runs it.
    static void expectBothResultsFromGgmlAlone(const Measured& run, const Traced& traced) {
        // An installed build has them in its prefix, and one that was built in place has them in its source.
        const Path prefix =
            canonical(Path(run.recording.study.arms.front().command.front())).parent_path().parent_path();
        const bool isInstalled = exists(prefix / "include/ggml.h");
        const Path headers = prefix / (isInstalled ? "include" : "source/ggml/include");
        if (!exists(headers))
            GTEST_SKIP() << "SKIPPED in part: this llama-server has no ggml headers beside it";
        const TemporaryFolder folder;
        exportOperator(RecordingFile(run.file), traced.findings, traced.id, folder.path());
        const Program::Result shown =
            Program(
                folder.path(),
                {"/bin/sh", "-c",
                 R"(cc -Wall -Wextra -Werror show_operator.c -I "$0" -L "$1" -Wl,-rpath,"$1" -lggml -lggml-base -lm && here=$PWD && cd "$1" && "$here/a.out" "$here/a.bin" "$here/b.bin")",
                 headers, prefix / (isInstalled ? "lib" : "bin")})
                .wait();
        EXPECT_EQ(shown.status, 1) << shown.err;
        EXPECT_THAT(shown.out, testing::Not(HasSubstr("OTHER BITS")));
        EXPECT_THAT(shown.out,
                    HasSubstr(fmt::format("{} of the token's", traced.found.origin.value().size.value().differing)));
    }
};

template <typename Number>
Number numberAt(const std::string& bytes, std::size_t offset) {
    Number number{};
    std::memcpy(&number, &bytes.at(offset), sizeof number);
    return number;
}

/// A GGUF file lists each tensor's name, dimensions, type and offset. Its data follows that list.
std::string withNudgedWeight(std::string model, const std::string& tensor) {
    const auto endOfEntry = [&](std::size_t entry) {
        const std::size_t dimensions = entry + 8 + numberAt<std::uint64_t>(model, entry);
        return dimensions + 4 + std::size_t{8} * numberAt<std::uint32_t>(model, dimensions) + 4 + 8;
    };
    std::size_t end = endOfEntry(model.find(tensor) - 8);
    const auto offset = numberAt<std::uint64_t>(model, end - 8);
    while (numberAt<std::uint64_t>(model, end) - 1 < 64)
        end = endOfEntry(end);
    // Of the first float32, this is a bit worth a part in a hundred or so.
    model.at((end + 31) / 32 * 32 + offset + 2) ^= 1;
    return model;
}

TEST_F(RealTrace, AWidthDifferenceHasAnOriginThatGgmlAloneShows) {
    const Study study = briefly("width", {llama("")});
    const Measured run(study);
    const Traced traced(study, run);
    ASSERT_TRUE(traced.found.origin);
    EXPECT_EQ(traced.found.origin->kind, Origin::Kind::Kernel);
    EXPECT_LT(traced.found.origin->rows[0], traced.found.origin->rows[1]);
    EXPECT_EQ(traced.found.schedules[0].widest, 1U);
    EXPECT_GT(traced.found.schedules[1].widest, 1U);
    EXPECT_TRUE(traced.found.origin->float64Error[0] && traced.found.origin->float64Error[1]);
    EXPECT_FALSE(traced.found.further.empty());
    expectBothResultsFromGgmlAlone(run, traced);
}

TEST_F(RealTrace, AnOperatorWithRepackedWeightsIsExportedFromTheAvx2Build) {
    const char* server = std::getenv("NEARTIE_AVX2_LLAMA_SERVER");
    if (server == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_AVX2_LLAMA_SERVER, or use ./run engines";
    // With at most seven rows in a step, the first boundary that is crossed is that of the repacked weights.
    Study study = briefly("repeat", {llama("-ub 3"), llama("-ub 7")});
    for (Arm& arm : study.arms)
        std::tie(arm.command[0], arm.command[2]) = std::pair(server, std::getenv("NEARTIE_Q4_MODEL"));
    const Measured run(study);
    const Traced traced(study, run);
    ASSERT_TRUE(traced.found.origin);
    EXPECT_THAT(traced.found.origin->weightsLayout, testing::Each("CPU_REPACK"));
    EXPECT_THAT(traced.found.origin->float64Error, testing::Each(testing::Optional(testing::Gt(0))));
    expectBothResultsFromGgmlAlone(run, traced);
}

using LongRealTrace = RealTrace;

TEST_F(LongRealTrace, AWarmReadPartsAtTheOnePromptTokenThatIsComputedAgain) {
    const Study study = briefly("cache", {llama("")});
    const Traced traced(study, Measured(study));
    ASSERT_TRUE(traced.found.origin);
    EXPECT_EQ(traced.found.origin->position, traced.found.promptLength - 1);
    EXPECT_THAT(traced.found.origin->rows, testing::ElementsAre(traced.found.promptLength, 1));
}

TEST_F(LongRealTrace, SmallerMicroBatchesHaveAnOrigin) {
    const Study study = briefly("repeat", {llama(""), llama("-ub 16")});
    const Measured run(study);
    const Traced traced(study, run);
    ASSERT_TRUE(traced.found.origin);
    EXPECT_THAT(traced.found.origin->rows, testing::ElementsAre(traced.found.promptLength, 16));
    expectBothResultsFromGgmlAlone(run, traced);
}

TEST_F(RealTrace, TwoEqualArmsHaveNone) {
    const Study study = briefly("repeat", {llama(""), llama("-t 1")});
    const Traced traced(study, Measured(study));
    ASSERT_TRUE(traced.found.wasRead());
    EXPECT_FALSE(traced.found.origin);
    EXPECT_GT(traced.found.hashesCompared, 1000U);
}

TEST_F(LongRealTrace, ANudgedNormWeightIsTracedToItsLayerAndOperator) {
    const int layer = static_cast<int>(Random(freshSeed()).below(12));
    const std::string weights = fmt::format("blk.{}.ffn_norm.weight", layer);
    const TemporaryFolder folder;
    writeFile(folder / "nudged.gguf", withNudgedWeight(readFile(std::getenv("NEARTIE_MODEL")), weights));
    Study study = briefly("repeat", {llama(""), llama("-t 1")});
    study.arms[1].command[2] = folder / "nudged.gguf";
    const Measured run(study);
    const Traced traced(study, run);
    ASSERT_TRUE(traced.found.origin) << weights;
    EXPECT_EQ(traced.found.origin->kind, Origin::Kind::Weights);
    EXPECT_EQ(traced.found.origin->op, "MUL");
    EXPECT_EQ(traced.found.origin->layer, layer);
    EXPECT_EQ(traced.found.origin->size.value().differing, 1U);
    EXPECT_THAT(traced.found.differingWeights, testing::ElementsAre(weights));
    EXPECT_TRUE(traced.found.further.empty());

    writeFile(folder / "nudged.gguf", readFile(std::getenv("NEARTIE_MODEL")), Overwrite::Yes);
    EXPECT_EQ(Traced(study, run).found.outcome, TraceOutcome::NotReproduced);
}

TEST_F(LongRealTrace, AServerThatComputesOtherwiseUnderTheTracerGivesNoOrigin) {
    // The first is what the tracer's pauses might do, and the second what its mere presence might.
    for (const auto& [test, outcome] :
         {std::pair(R"([ -n "$NEARTIE_TRACE" ] && [ -z "$NEARTIE_TRACE_ONLY" ])", TraceOutcome::Unfaithful),
          {R"([ -n "$NEARTIE_TRACE" ])", TraceOutcome::NotReproduced}}) {
        Study study = briefly("repeat", {llama("")});
        std::vector<std::string>& command = study.arms[0].command;
        command.insert(command.begin(),
                       {"sh", "-c", fmt::format(R"(if {}; then exec "$0" "$@" -ctk q8_0; fi; exec "$0" "$@")", test)});
        const Traced traced(study, Measured(study));
        EXPECT_EQ(traced.found.outcome, outcome);
        EXPECT_FALSE(traced.found.origin);
    }
}

TEST_F(RealTrace, AnOlderBuildIsTracedByItselfAndAgainstTheNewer) {
    const char* older = std::getenv("NEARTIE_OLD_LLAMA_SERVER");
    if (older == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_OLD_LLAMA_SERVER, or use ./run engines";
    Study study = briefly("width", {llama("-np 4"), llama("-ub 16")});
    study.arms[0].command[0] = older;
    const Measured run(study);
    for (const char* cause : {"width", "-ub 16"}) {
        const Traced traced(study, run, cause);
        ASSERT_TRUE(traced.found.origin) << cause;
        EXPECT_EQ(traced.found.origin->layer, 0);
        EXPECT_TRUE(traced.found.differingWeights.empty());
    }
}

} // namespace
} // namespace neartie::test
