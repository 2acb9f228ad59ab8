// The Responses and Messages APIs, and embeddings, on a real llama-server.
#include "real/llama_fixture.h"

#include "store/recording_file.h"

namespace neartie::test {
namespace {

TEST_F(LongRealLlama, ResponsesAndMessagesGiveTheTextOfAChatStreamedAndWhole) {
    std::vector<Arm> arms(3, llama("-np 1 --no-cache-prompt"));
    for (std::size_t index = 0; const char* engine : {"openai", "responses", "messages"}) {
        arms[index].name = engine;
        arms[index++].engine = engine;
    }
    Study study = feynman(arms);
    study.probes = {"repeat"};
    study.rounds = 1;
    study.request.maxTokens = 16;
    const Measured run(study);
    std::set<std::string> texts;
    std::set<std::pair<std::string, bool>> forms;
    const RecordingFile file(run.file);
    for (const AnswerId id : run.recording.answers.ids()) {
        // Its Responses route rejects this field, which Neartie then leaves out.
        if (run.recording.answers[id].error.find("top_logprobs") != std::string::npos)
            continue;
        EXPECT_TRUE(run.recording.answers[id].whole()) << run.recording.answers[id].error;
        if (run.recording.roundOf(id).probe != probe::Limit)
            texts.insert(run.recording.payloadOf(id).text());
        forms.emplace(file.exchange(id).route, file.exchange(id).reply.starts_with('{'));
    }
    EXPECT_EQ(texts.size(), 1U);
    EXPECT_EQ(forms.size(), 6U);
}

TEST_F(RealLlama, AnEmbeddingThatRepeatsAloneChangesInAList) {
    Study study = feynman({llama("--embeddings --pooling mean -np 4")});
    study.probes = {"repeat", "neighbours"};
    study.rounds = 3;
    const Measured run(study);
    std::cout << run.story() << "\n";
    EXPECT_EQ(run.recording.study.kind(), AnswerKind::Vectors);
    EXPECT_EQ(run.arm().evidence, Grade::Bits);
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.probe("neighbours").verdict, Verdict::Differs);
}

} // namespace
} // namespace neartie::test
