#include "cli/cli_fixture.h"

#include "base/text.h"
#include "support/paths.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class SavedRuns : public Cli {
protected:
    void SetUp() override {
        for (const char* folder : {"runs", "rollouts"})
            std::filesystem::copy(sourceFolder() / "tests/fixtures" / folder, m_folder.path());
    }

    Json diff(const std::string& files, int status) const {
        const auto result = run("diff --json " + files);
        EXPECT_EQ(result.status, status) << result.err;
        return parseJson(result.out);
    }

    void writeEdited(const Path& name, const Path& original, std::string_view from, std::string_view to) const {
        const std::string text = readFile(m_folder / original);
        ASSERT_THAT(text, HasSubstr(std::string(from)));
        write(name, replaceAll(text, from, to));
    }
};

TEST_F(SavedRuns, OfLmEvalCountDocumentsAndTellWhichChangedScore) {
    const Json rows = diff("samples_sums_a.jsonl samples_sums_b.jsonl --save-prompts p.jsonl", 1)["rows"];
    EXPECT_EQ(rows["compared"], 4);
    ASSERT_EQ(rows["differ"], 2);
    EXPECT_EQ(rows["differing"][0]["row"], "doc_id 1");
    EXPECT_EQ(rows["differing"][0]["first_char"], 6);
    EXPECT_EQ(rows["differing"][1]["first_char"], 9);
    EXPECT_EQ(rows["scores"][0]["fell"], Json::array({"doc_id 3"}));
    EXPECT_EQ(rows["scores"][0]["after"], 0.75);
    write("s.toml", "prompt_file = 'p.jsonl'\n[[arm]]\nurl = 'localhost:1'\n");
    EXPECT_THAT(readFile(m_folder / "p.jsonl"),
                HasSubstr(R"({"prompt":"Q: Oars for 5 pairs?\nA:","expected":"10","extra":)"));
    EXPECT_EQ(run("run s.toml --dry-run").status, 0);
}

TEST_F(SavedRuns, CountCachedAndFailedRowsApart) {
    const Json promptfoo = diff("promptfoo-a.json promptfoo-b.json", 1)["rows"];
    EXPECT_EQ(promptfoo["compared"], 2);
    EXPECT_EQ(promptfoo["cached"], 1);
    EXPECT_EQ(promptfoo["differing"][0]["first_char"], 2);
    const Json vllm = diff("vllm-bench-a.json vllm-bench-b.json", 1)["rows"];
    EXPECT_EQ(vllm["compared"], 3);
    EXPECT_EQ(vllm["failed"], 1);
    EXPECT_EQ(vllm["differing"][0]["first_char"], 18);
    // With nothing else that differs, such a row keeps the runs from a pass.
    diff("promptfoo-b.json promptfoo-b.json", 3);
    diff("vllm-bench-b.json vllm-bench-b.json", 3);
}

TEST_F(SavedRuns, AreNoPassIfAScoreChangesOrGoesMissing) {
    const auto statusAgainst = [&](const char* text, const char* score) {
        const auto line = [](const char* resp, const char* acc) {
            return fmt::format(R"({{"doc_id": 0, "resps": [["{}"]], "metrics": ["acc"], "acc": {}}})", resp, acc);
        };
        write("a.jsonl", line("Yes", "1"));
        write("b.jsonl", line(text, score));
        return run("diff a.jsonl b.jsonl").status;
    };
    EXPECT_EQ(statusAgainst("Yes", "1"), 0);
    EXPECT_EQ(statusAgainst("Yes", "0"), 1);
    EXPECT_EQ(statusAgainst("", "0"), 1);
    EXPECT_EQ(statusAgainst("Yes", "NaN"), 3);
}

TEST_F(SavedRuns, InOneFileAreComparedWithEachOther) {
    EXPECT_EQ(diff("sglang-bench.jsonl", 0)["rows"]["compared"], 3);
    EXPECT_THAT(run("diff vllm-bench-a.json").err, HasSubstr("It takes two"));
}

TEST_F(SavedRuns, DoNotCompareRowsThatAskedOtherPrompts) {
    writeEdited("other.json", "promptfoo-a.json", "Name a knot.", "Name a rope.");
    EXPECT_EQ(diff("promptfoo-a.json other.json", 3)["rows"]["other_prompt"], 1);
}

TEST_F(SavedRuns, SayHowToGetTheAnswersIntoABenchmarkResult) {
    write("bare.json", R"({"completed": 3, "total_output_tokens": 12})");
    EXPECT_THAT(run("diff bare.json bare.json").err, HasSubstr("--save-detailed"));
}

TEST_F(SavedRuns, TellALopsidedChangeInScoreFromFlips) {
    for (const bool worse : {false, true}) {
        std::string lines;
        for (int doc = 0; doc < 20; ++doc)
            lines += fmt::format(R"({{"doc_id": {0}, "resps": [["{1}"]], "metrics": ["acc"], "acc": {1}}})"
                                 "\n",
                                 doc, worse && doc < 8 ? 0 : 1);
        write(worse ? "b.jsonl" : "a.jsonl", lines);
    }
    EXPECT_DOUBLE_EQ(diff("a.jsonl b.jsonl", 1)["rows"]["scores"][0]["p"].get<double>(), 2.0 / 256);
    EXPECT_THAT(run("diff a.jsonl b.jsonl --json").out, HasSubstr("is more than flips"));
}

TEST_F(SavedRuns, OfTrainersGiveEachFrameworksOwnMetric) {
    struct Expected {
        const char* file;
        int tokens, differ;
        double largest;
        int sequence, position;
        const char* metric;
        double value;
    };
    for (const Expected& each :
         {Expected{"train_data_step1.jsonl", 9, 3, 1, 1, 5, "token_mult_prob_error", 1.19354},
          Expected{"train_data_step1.jsonl", 9, 3, 1, 1, 5, "gen_kl_error", 0.0408924},
          Expected{"verl-batch.json", 9, 3, 0.015625, 1, 1, "rollout_probs_diff_mean", 0.00152482},
          Expected{"trl-batch.json", 9, 1, 0.25, 0, 3, "sampling_logp_difference/mean", 0.0277778},
          Expected{"slime-samples.jsonl", 8, 2, 0.5, 0, 1, "train_rollout_logprob_abs_diff", 0.127604}}) {
        SCOPED_TRACE(each.file);
        const Json mismatch = diff(each.file, 1)["mismatch"];
        EXPECT_EQ(mismatch["tokens"], each.tokens);
        EXPECT_EQ(mismatch["differ"], each.differ);
        EXPECT_NEAR(mismatch["max_abs_diff"].get<double>(), each.largest, 1e-6);
        EXPECT_EQ(mismatch["largest_at"], (Json{{"sequence", each.sequence}, {"position", each.position}}));
        EXPECT_NEAR(mismatch["metrics"][each.metric].get<double>(), each.value, each.value * 1e-5);
    }
}

TEST_F(SavedRuns, OfTrainersPassOnlyIfSomeTokenCountsAndEachHasANumber) {
    const auto statusOf = [&](const char* trainer, const char* mask) {
        write("d.json",
              fmt::format(R"({{"rollout_log_probs": [[-1.5, -2.5]], "old_log_probs": [{}], "response_mask": [{}]}})",
                          trainer, mask));
        return run("diff d.json").status;
    };
    EXPECT_EQ(statusOf("[-1.5, -9]", "[1, 0]"), 0);
    EXPECT_EQ(statusOf("[-1.5, -9]", "[true, true]"), 1);
    EXPECT_EQ(statusOf("[-1.5, -9]", "[0, 0]"), 3);
    EXPECT_EQ(statusOf("[-1.5, NaN]", "[1, 1]"), 3);
    EXPECT_EQ(statusOf("[-1.5]", "[1, 1]"), 2);
    EXPECT_EQ(statusOf("[-1.5, -2.5]", "[1]"), 2);
    write("d.json", R"({"rollout_log_probs": [[0, 0]], "old_log_probs": [[0, 0]], "response_mask": [[1, 1]]})");
    EXPECT_EQ(run("diff d.json").status, 3);
    write("d.json", R"({"samples": [], "x": {"rollout_log_probs": [], "old_log_probs": []}})");
    EXPECT_THAT(run("diff d.json").err, HasSubstr("has no sequences"));
}

TEST_F(SavedRuns, AlignARescoringWithItsRolloutFromTheEnd) {
    for (const char* files : {"rollout.json rescored.json", "rescored.json rollout.json"}) {
        const Json json = diff(files, 1);
        EXPECT_EQ(json["relation"], "logprobs-differ");
        EXPECT_EQ(json["first_bit"], 2);
        EXPECT_EQ(json["mismatch"]["tokens"], 5);
        EXPECT_EQ(json["mismatch"]["max_abs_diff"], 0.0625);
    }
    writeEdited("other.json", "rescored.json", "16312", "16313");
    EXPECT_THAT(run("diff rollout.json other.json").err, HasSubstr("does not end with the other reply's tokens"));
}

TEST_F(SavedRuns, AlignAnEchoThatGeneratedOneMoreToken) {
    const auto completion = [](const char* tokens, const char* logprobs, int generated) {
        return fmt::format(
            R"({{"choices": [{{"text": "x", "finish_reason": "length", "logprobs": {{"tokens": [{}], "token_logprobs": [{}]}}}}], "usage": {{"prompt_tokens": 2, "completion_tokens": {}}}}})",
            tokens, logprobs, generated);
    };
    write("a.json", completion(R"("c", "d", "e")", "-0.123456789, -1.23456789, -2.3456789", 3));
    write("b.json",
          completion(R"("a", "b", "c", "d", "e", "f")", "null, -3.5, -0.123456789, -1.73456789, -2.3456789, -0.75", 1));
    const Json mismatch = diff("a.json b.json", 1)["mismatch"];
    EXPECT_EQ(mismatch["tokens"], 3);
    EXPECT_EQ(mismatch["largest_at"]["position"], 1);
}

TEST_F(SavedRuns, NeverLoadAPickle) {
    write("dump", "\x80\x04rest");
    write("dump.pt", "PK");
    for (const char* file : {"dump", "dump.pt"})
        EXPECT_THAT(run(std::string("diff ") + file).err, HasSubstr("tolist()"));
}

} // namespace
} // namespace neartie::test
