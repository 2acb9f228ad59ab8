#include "base/text.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "store/mask_marks.h"
#include "store/secrets.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Study studyOfCommand(const std::string& command) {
    return {.arms = {{.name = "arm", .command = splitCommand(command)}}};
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
        {"sshpass -p 4711 ssh gpu serve", "4711"},
        {"docker run -e LICENCE=opensesame image", "opensesame"},
    };
    for (const auto& [command, secret] : cases) {
        const Study study = studyOfCommand(command);
        const Masker masker(study);
        const Study masked = masker.mask(study);
        EXPECT_THAT(joinCommand(masked.arms[0].command), Not(HasSubstr(secret)));
        EXPECT_THAT(masker.mask(joinCommand(study.arms[0].command)), Not(HasSubstr(secret)));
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
         "Namespace(api_key=['MASKED', 'MASKED'], hf_token='MASKED', seed=0)"},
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
    EXPECT_EQ(masker.maskBody(request), request);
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
    EXPECT_FALSE(fitsMarks(taggedMark("one"), taggedMark("two")));
    std::string foreign = taggedMark("one");
    foreign[7] = foreign[7] == 'a' ? 'b' : 'a';
    EXPECT_TRUE(fitsMarks(foreign, taggedMark("one")));
}

} // namespace
} // namespace neartie::test
