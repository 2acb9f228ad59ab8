#include "base/text.h"
#include "masking/marks.h"
#include "masking/masker.h"
#include "masking/redactor.h"
#include "masking/shapes.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "store/study_toml.h"
#include "support/paths.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Study studyOfCommand(const std::string& command) {
    return {.arms = {{.name = "arm", .command = splitCommand(command)}}};
}

TEST(Masking, TellsValuesFromFlagsPathsAndOrdinaryWords) {
    Study study = studyOfCommand("env AWS_SK=/LEAKaws/K7MDENG/bPxRfiCY serve --password -Xy7LEAKq -ngl99");
    study.arms[0].headers = {{"User-Agent", "billing (LEAK@corp.example)"}};
    study.request.extra = R"({"metadata":{"LEAK@corp.example":"on"}})";
    const Study masked = Masker(study).mask(study);
    EXPECT_THAT(joinCommand(masked.arms[0].command) + masked.arms[0].headers.at("User-Agent") + masked.request.extra,
                testing::AllOf(Not(HasSubstr("LEAK")), HasSubstr(" -ngl99")));
    EXPECT_THAT(keepPlainWords("cannot log in as leakbob with password leakfish", {}), Not(HasSubstr("leak")));
}

TEST(Masking, LeavesOrdinaryCommandsWhole) {
    for (
        const char* command : {
            "llama-server -m model.gguf -c 4096 -fa on -ctk q8_0 --chat-template chatml --host 127.0.0.1 --port {port}",
            "llama-server -hf ggml-org/gemma-3-1b-it-GGUF:Q4_K_M -ngl 99 -ts 3,1 -ot exps=CPU --samplers 'top_k;temp' "
            "--override-kv tokenizer.ggml.add_bos_token=bool:false --seed -1 --api-key-file keys --temp 1e-5",
            "vllm serve Qwen/Qwen3-8B --dtype bfloat16 --attention-backend FLASH_ATTN --kv-cache-dtype fp8_e4m3 "
            R"(--max-num-batched-tokens 8k --speculative-config '{"method":"ngram","num_speculative_tokens":3}')",
            "python3 -m sglang.launch_server --model-path meta-llama/Llama-3.1-8B --tool-call-parser qwen25",
            "neartie-lab --balance round-robin --gateway-cache litellm --reject cache_salt --profile {fresh}/p",
            "docker run --rm --gpus all -p {port}:8000 -e VLLM_BATCH_INVARIANT=1 vllm/vllm-openai:v0.11.0 --model a/b",
            "ssh -tt -L {port}:127.0.0.1:8080 gpu 'cd work && OMP_NUM_THREADS=4 ./llama-server -m m.gguf 2>&1'",
            "env CUDA_VISIBLE_DEVICES=0,1 CUBLAS_WORKSPACE_CONFIG=:4096:8 MKL_CBWR=AVX2,STRICT OMP_PROC_BIND=close "
            "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True OLLAMA_KV_CACHE_TYPE=q4_0 ollama serve",
            "serve --new-switch auto --new-cache iq4_nl --new-weights /models/w --api-key $KEY",
        }) {
        const Study study = studyOfCommand(command);
        EXPECT_EQ(joinCommand(Masker(study).mask(study).arms[0].command), joinCommand(study.arms[0].command));
        EXPECT_EQ(Masker(study).mask(command), command);
    }
}

TEST(Masking, FindsSecretsBehindColoursInAQueryAndInARequestsUrl) {
    const Study study{.request = {.extra = R"({"api_base":"http://bob:opensesame@127.0.0.1/"})"}};
    const Masker masker(study);
    EXPECT_THAT(masker.mask(study).request.extra, Not(HasSubstr("opensesame")));
    EXPECT_EQ(masker.mask("\x1b[36mapi_key\x1b[0m=\x1b[35mswordfish\x1b[0m"), "api_key=MASKED");
    EXPECT_EQ(masker.mask("GET /cb?code=swordfish exit code=7"), "GET /cb?code=MASKED exit code=7");
}

TEST(Masking, QuotesTheMarkOfANumberSoThatJsonStaysJson) {
    const Study study{.request = {.extra = R"({"api_keys":[12345678,87654321],"pin":11223344})"}};
    EXPECT_EQ(Masker(study).mask(study).request.extra, R"({"api_keys":["MASKED","MASKED-2"],"pin":"MASKED"})");
}

TEST(Masking, TakesWhatIsNotKnownToBeHarmlessOutOfACommand) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"serve --unlock swordfish", "swordfish"},
        {"serve --unlock=ab", "=ab"},
        {"serve --login-profile T0aB3dE5fG7hI9jK", "T0aB3"},
        {"serve --unlock one two", "two"},
        {"serve --admin-pwd 4711", "4711"},
        {"serve --admin-pwd \"it's mine\"", "mine"},
        {"serve -H 'X-Tenant: 880123'", "880123"},
        {"serve '-HX-Api-Key: opensesame'", "opensesame"},
        {"serve -u bob:opensesame", "opensesame"},
        {"serve --upstream http://bob:pw@host/v1", ":pw"},
        {"serve --hook https://host/services/T0aB3dE5fG7hI9jK", "T0aB3"},
        {R"(serve --config '{"store":{"login":"opensesame"}}')", "opensesame"},
        {R"(serve --config '{"pin":4711}')", "4711"},
        {R"(sh -c 'serve -np 4 --unlock "open sesame"; echo done')", "sesame"},
        {R"(sh -c "serve --config '{\"login\": \"abc\"}'")", "abc"},
        {R"(ssh gpu "LICENCE=opensesame sh -c 'serve --port 1'")", "opensesame"},
        {R"(ssh gpu "sh -c 'serve -H \"Authorization: Basic Ym9iOnB3\"'")", "Ym9iOnB3"},
        {"serve --db postgres://bob:pa/opensesame@localhost/db", "opensesame"},
        {"serve --db postgres://bob:123/opensesame@localhost/db", "opensesame"},
        {"serve --model-url https://bob:a(opensesame@host/m.gguf", "opensesame"},
        {"serve --tenant-id 4711", "4711"},
        {R"(sh -c 'serve --unlock="open sesame"')", "sesame"},
        {"sshpass -p 4711 ssh gpu serve", "4711"},
        {"docker run -e LICENCE=opensesame image", "opensesame"},
    };
    for (const auto& [command, secret] : cases) {
        const Study study = studyOfCommand(command);
        const Masker masker(study);
        const Study masked = masker.mask(study);
        EXPECT_THAT(joinCommand(masked.arms[0].command), Not(HasSubstr(secret)));
        EXPECT_THAT(masker.mask(Fact{"Command", joinCommand(study.arms[0].command)}).value, Not(HasSubstr(secret)));
        EXPECT_EQ(joinCommand(Masker(masked).mask(masked).arms[0].command), joinCommand(masked.arms[0].command));
    }
}

TEST(Masking, FindsSecretsInALogByTheirShape) {
    const Masker masker{Study()};
    const std::vector<std::pair<std::string, std::string>> lines{
        {"api_key=opensesame port=1", "api_key=MASKED port=1"},
        {"db password: opensesame", "db password: MASKED"},
        {R"({"password": "open \"sesame", "n": 1})", R"({"password": "MASKED", "n": 1})"},
        {R"({"password": 4711})", R"({"password": "MASKED"})"},
        {R"("{\"clientSecret\":\"x y\"}")", R"("{\"clientSecret\":\"MASKED\"}")"},
        {"Namespace(api_key=['a1', 'b2'], hf_token='c3', seed=0)",
         "Namespace(api_key=['MASKED'], hf_token='MASKED', seed=0)"},
        {"args: {'API_KEY_PROD': 'x', 'dtype': 'auto'}", "args: {'API_KEY_PROD': 'MASKED', 'dtype': 'auto'}"},
        {"argv ['--admin-pwd', 'x'] or --hf-token y", "argv ['--admin-pwd', 'MASKED'] or --hf-token MASKED"},
        {"[(b'x-api-key', b'x')]", "[(b'x-api-key', b'MASKED')]"},
        {"Authorization: Basic Ym9iOnB3==", "Authorization: Basic MASKED"},
        {"Cookie: a=1; b=2", "Cookie: MASKED"},
        {"GET /v1?token=opensesame&n=1", "GET /v1?token=MASKED&n=1"},
        {"redis://:p@ss@db:6379 and user:pw@db", "redis://:MASKED@db:6379 and user:MASKED@db"},
    };
    for (const auto& [line, masked] : lines) {
        EXPECT_EQ(masker.mask(line), masked);
        EXPECT_EQ(masker.mask(masked), masked);
    }
}

TEST(Masking, LeavesOrdinaryLogLinesWhole) {
    const Masker masker{Study()};
    for (
        const char* line : {
            "slot update_slots: id  0 | task 0 | prompt done, n_past = 37, n_tokens = 37",
            "print_info: EOS token = 2 '<|im_end|>'",
            "print_info: FIM PRE token    = 151659 '<|fim_prefix|>'",
            "load: control token:      2 '<|im_end|>' is not marked as EOG",
            "llama_model_loader: - kv  12:  llama.attention.key_length u32 = 64",
            "eval time = 10.5 ms / 4 tokens ( 2.6 ms per token, 380.9 tokens per second)",
            "Namespace(api_key=None, hf_token=True, tokenizer='a/b', max_tokens=5, eos_token='</s>', ssl_keyfile=None)",
            "INFO 12-25 10:00:00 [api_server.py:1024] pass_config: {}, KeyError: 'model'",
            R"({"token": "Hello", "logprob": -0.5})",
            "pulling vllm:latest@sha256:0123 as bob@gpu, and --api-key is not set",
        })
        EXPECT_EQ(masker.mask(line), line);
}

TEST(Masking, ReplacesAnUnknownOrdinaryWordOnlyAfterItsFlag) {
    const Masker masker(studyOfCommand("serve --new-flag story --other x9-k2-m4"));
    EXPECT_EQ(masker.mask("new_flag='story', a story, x9-k2-m4"),
              "new_flag='" + taggedMark("story") + "', a story, " + taggedMark("x9-k2-m4"));
    const std::string request = R"({"prompt": "A new-flag story. Check this: password = \"abc\""})";
    EXPECT_EQ(masker.maskRequest(request), request);
}

TEST(Masking, KeepsSweptValuesApart) {
    for (const char* flag : {"--unlock {v}", "--api-key {v}", "--unlock pre-{v}"}) {
        Study study = studyOfCommand(std::string("serve ") + flag);
        study.sweep = {.name = "v", .values = {"qx", "zwordfish"}};
        const Study masked = Masker(study).mask(expandSweep(study));
        EXPECT_NE(masked.arms[0].command, masked.arms[1].command);
        EXPECT_NE(masked.sweep->values[0], masked.sweep->values[1]);
        for (const int index : {0, 1}) {
            const Arm& arm = masked.arms[index];
            EXPECT_EQ(arm.sweepValue, masked.sweep->values[index]);
            EXPECT_EQ(arm.name, "v = " + arm.sweepValue);
            EXPECT_THAT(arm.name + joinCommand(arm.command), Not(HasSubstr(study.sweep->values[index])));
        }
    }
}

TEST(Masking, AMarkStandsForOneWordUnlessItsTagCanBeChecked) {
    EXPECT_TRUE(fitsMarks("serve --key MASKED -np 1", "serve --key abc -np 1"));
    EXPECT_FALSE(fitsMarks("serve --key MASKED", "serve --key abc -np 4"));
    EXPECT_TRUE(fitsMarks("serve " + taggedMark("one two") + " -np 1", "serve one two -np 1"));
    EXPECT_FALSE(fitsMarks(taggedMark("one"), "two"));
    std::string foreign = taggedMark("one");
    foreign[7] = foreign[7] == 'a' ? 'b' : 'a';
    EXPECT_TRUE(fitsMarks(foreign, "two"));
}

TEST(Masking, FindsKeysByTheShapesOfTheirIssuers) {
    const Masker masker{Study()};
    // Each is put together here, so that no scanner takes this file for a leak.
    for (const std::string start : {"AKIA", "AIza", "glpat-", "xoxb-", "ghp_", "sk-ant-", "eyJhbGciOi.eyJzdWIiOi."})
        EXPECT_THAT(masker.mask("using " + start + "LEAK4567LEAK4567 now"), Not(HasSubstr("LEAK"))) << start;
    LogMasker log(masker);
    EXPECT_EQ(log("-----BEGIN RSA PRIVATE KEY-----"), "-----BEGIN RSA PRIVATE KEY-----");
    EXPECT_EQ(log("LEAKb3BlbnNzaC1rZXk/+") + log("LEAK=="), "MASKEDMASKED");
    EXPECT_EQ(log("-----END RSA PRIVATE KEY-----"), "-----END RSA PRIVATE KEY-----");
    EXPECT_EQ(log("ready"), "ready");
}

TEST(Masking, OfAWholeLogTakesOutSecretsAndPlacesAndRewritesNoOrdinaryLine) {
    const Redactor redactor({}, {});
    const std::string log = readFile(fixture("inputs/results/server-log.txt"));
    for (const std::string_view line : split(log, '\n')) {
        if (line.starts_with("PLAIN")) {
            EXPECT_EQ(redactor.text(line), line);
        } else {
            // A bare host name cannot be told from any other dotted word. Only an error's words are all judged.
            EXPECT_THAT(redactor.text(replaceAll(line, "LEAKgpu7", "")),
                        Not(testing::ContainsRegex("LEAK|held|10\\.1")));
            EXPECT_THAT(redactor.message(line), Not(testing::ContainsRegex("LEAK|held|corp")));
        }
    }
}

TEST(Masking, ReachesEveryListOfPrompts) {
    const Prompt prompt{.text = "Hi",
                        .extra = R"({"api_key":"LEAK-1","user":"LEAK-2","metadata":{"team":["LEAK-3"]},"top_k":1})"};
    const Study study{
        .prompts = {prompt}, .warmup = {prompt}, .load = LoadSettings{.prompts = {prompt}}, .history = {{prompt}}};
    EXPECT_THAT(toToml(Masker(study).mask(study)),
                testing::AllOf(Not(HasSubstr("LEAK")), HasSubstr("metadata"), HasSubstr("top_k")));
}

TEST(Masking, KeepsOfAUrlItsSchemeItsPortItsRouteAndOnlyAPublicHost) {
    const auto shared = [](const std::string& url) {
        const Recording recording{.study = {.arms = {{.url = url}}}};
        return Redactor(recording, {}).study(recording.study).arms[0].url;
    };
    for (const char* url : {"http://127.0.0.1:8080/v1/chat/completions", "localhost:11434/api/chat",
                            "https://api.openai.com/v1/responses"})
        EXPECT_EQ(shared(url), url);
    EXPECT_EQ(shared("https://gpu7.corp.example:8443/acme/v1"), "https://HOST:8443/" + taggedMark("acme") + "/v1");
    EXPECT_EQ(shared("10.1.2.3:8000"), "HOST:8000");
}

TEST(Masking, NeverRewritesAFlagsNameOrAPrompt) {
    const Recording recording{
        .study = {
            .prompts = {{.text = "What is max(a, b) on gpu, with the key model?"}},
            .arms = {
                {.command = splitCommand(
                     "/data/users/max/acme/bin/vllm --max-model-len 9 --gpu-memory-utilization 0.5 --api-key model"),
                 .ssh = {"max@gpu"}}}}};
    const Study shared = Redactor(recording, {}).study(recording.study);
    EXPECT_EQ(shared.prompts, recording.study.prompts);
    EXPECT_EQ(joinCommand(shared.arms[0].command),
              "'~/FOLDER/bin/vllm' --max-model-len 9 --gpu-memory-utilization 0.5 --api-key MASKED");
    EXPECT_EQ(shared.arms[0].ssh.front(), "USER@HOST");
}

} // namespace
} // namespace neartie::test
