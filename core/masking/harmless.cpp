#include "masking/harmless.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace neartie {
namespace {

// Each list has a space before and after every entry.

constexpr std::string_view SecretAnywhere =
    " password passwords passwd pwd passphrase passcode secret secrets credential credentials authorization apikey "
    "apikeys apitoken authtoken accesstoken accesskey secretkey privatekey cookie bearer pgpassword sshpass ";
/// These have innocent uses too (key_length, pin_memory), so they count only at the end or after an owner.
constexpr std::string_view SecretAtTheEnd = " key token auth pass pw pat pin otp jwt sig signature hft ";
constexpr std::string_view SecretOwners = " api access auth private admin master license hf github session refresh ";
/// These may follow a secret's name, as in API_KEY_PROD. "b" and "base" are what is left of _B64 and _BASE64.
constexpr std::string_view SecretStages = " prod production dev staging test live old new backup value b base ";
constexpr std::string_view NotSecretBefore =
    " eos bos eot eom eog pad unk sep cls mask lf fim per next last first stop start end max min num n control special "
    "image audio video no disable enable use skip ";
constexpr std::string_view NotSecretAtTheEnd = " file path dir env sock mode type length size count timeout ";

/// A name that ends in one of these usually takes a path or one of a few words, so its value is kept.
constexpr std::string_view KnownEndings =
    " model models tokenizer revision lora adapter adapters mmproj draft file path dir folder home root cache config "
    "profile template backend backends type dtype precision quantization format parser mode method policy strategy "
    "algorithm impl kernel level device devices arch host scaling layout engine executor runner task ";
/// Without the dashes of a flag and the prefix of an engine's variable.
constexpr std::string_view KnownNames =
    // llama.cpp
    " m md mu hf hfr hff hfd hfrd hf-repo hf-repo-draft model-url mm mmproj-url a alias c t fa flash-attn ctk ctv ctkd "
    "ctvd cache-type-k cache-type-v cache-type-k-draft cache-type-v-draft sm ts tensor-split dev devd ot otd "
    "override-tensor override-kv numa pooling attention samplers sampling-seq sampler-seq dry-sequence-breaker l "
    "logit-bias grammar json-schema lora-scaled control-vector control-vector-scaled cpu-mask cpu-range rpc fit "
    "api-prefix chat-template-kwargs system-prompt reverse-prompt seed "
    // vLLM and SGLang
    "served-model-name model-name lora-modules lora-paths lora-target-modules convert q worker-cls scheduler-cls "
    "logits-processors custom-ops architectures prefix-caching-hash-algo cpu-omp-threads-bind kv-connector kv-role "
    "worker-multiproc-method dist-init-addr master-addr data-parallel-address plugins quant-method "
    // Ollama, Strata and decision servers
    "keep-alive llm-library origins base concurrency multi-question "
    // The lab
    "balance gateway-cache reject finish-reason text-depends-on cache-ignores template-clock "
    // CUDA, OpenMP, MKL and PyTorch
    "workspace-config module-loading device-order alloc-conf arch-list proc-bind places schedule affinity cbwr "
    "enable-instructions threading-layer coretype cpu-capability max-cpu-isa algo proto debug socket-ifname ib-hca "
    "logs ld-preload pythonpath lang lc-all tz "
    // Containers
    "name image rm init gpus runtime ipc network net platform entrypoint v volume w workdir "
    // Fields of requests
    "tool-choice reasoning-effort effort summary verbosity think include service-tier modalities truncation truncate "
    "endianness prompt-name response-fields provider order only ignore quantizations sort ";
constexpr std::string_view ModelText =
    " messages prompt prompts input inputs input-ids content text texts system system-prompt reverse-prompt suffix "
    "instructions tools functions response-format json-schema grammar regex ebnf stop stop-sequences logit-bias "
    "chat-template chat-template-kwargs template dry-sequence-breaker dry-sequence-breakers state questions query "
    "queries documents images image-data structured-outputs guided-json guided-choice guided-regex text-input ";
constexpr std::string_view WordsForSomeone =
    " user username tenant account org organization organisation customer client team project email session "
    "identifier metadata entity owner ";
constexpr std::string_view CommonHeaders =
    " accept accept-language content-type cache-control pragma priority api-version anthropic-version "
    "anthropic-beta openai-beta sec-fetch-dest sec-fetch-mode sec-fetch-site sec-ch-ua sec-ch-ua-mobile "
    "sec-ch-ua-platform alt stream level action ";
constexpr std::string_view RouteWords =
    " v1 v2 v3 v4 v1beta api openai deployments inference chat completions completion responses messages generate "
    "generate_stream infill embeddings embedding embed rerank reranking score pooling systemone models tokenize "
    "detokenize apply-template health liveliness ready props slots metrics version tags show ps info sleep wake_up "
    "reset_prefix_cache flush_cache lora-adapters load_lora_adapter unload_lora_adapter count_tokens ";
constexpr std::string_view CommonFolders =
    " . .. .cache .local .venv venv bin lib lib64 share include src build release debug tools scripts tmp var opt srv "
    "mnt data scratch work workspace home models model weights gguf huggingface hub snapshots downloads llama.cpp llama "
    "ollama vllm sglang neartie ";
constexpr std::string_view Providers =
    " api.openai.com api.anthropic.com generativelanguage.googleapis.com openrouter.ai api.together.xyz api.together.ai "
    "api.groq.com api.fireworks.ai api.deepinfra.com api.cerebras.ai api.deepseek.com api.mistral.ai api.cohere.com "
    "api.x.ai integrate.api.nvidia.com router.huggingface.co ";
constexpr std::string_view HostsWithPublicPaths =
    " huggingface.co github.com ollama.com docs.vllm.ai docs.sglang.ai pytorch.org docs.nvidia.com ";
constexpr std::string_view KnownWords =
    " on off auto yes no all any default enabled disabled always never low medium high full eager lazy static dynamic "
    "cpu gpu cuda rocm hip metal vulkan sycl xpu tpu mps half float double bfloat mxfp nvfp awq gptq marlin gguf "
    "safetensors flash_attn flashinfer flashmla flex_attention triton triton_attn xformers torch_sdpa torch_native "
    "inductor piecewise fcfs priority random round-robin serial sequential parallel linear yarn layer row mean last "
    "spawn fork ray mp debug info warn warning error json text chatml ngram eagle mtp llama-server vllm sglang ollama "
    "python serve ";
/// What is left of a type's or a device's name without its digits: q8_0, bf16, fp8_e4m3, cuda:0.
constexpr std::string_view KnownStems =
    " f bf fp tf int uint e fp_em q_ q_k q_k_s q_k_m q_k_l iq_nl iq_xs iq_xxs iq_s wa fa sm_ avx cuda: o v ";
constexpr std::string_view KnownExtensions =
    " .gguf .safetensors .bin .pt .pth .onnx .json .jsonl .yaml .yml .toml .jinja .txt .log .py .sh .so .gbnf "
    ".c .cpp .cu .cuh .h .html ";
constexpr std::array EnginePrefixes{"LLAMA_ARG_", "LLAMA_",    "GGML_",   "OMP_",    "GOMP_",   "KMP_",
                                    "MKL_",       "OPENBLAS_", "ONEDNN_", "ATEN_",   "CUDA_",   "CUBLAS_",
                                    "HIP_",       "ROCR_",     "VLLM_",   "SGLANG_", "OLLAMA_", "STRATA_",
                                    "PYTORCH_",   "TORCH_",    "TORCH",   "NCCL_"};

bool isDecimalDigit(unsigned char letter) {
    return std::isdigit(letter) != 0;
}

/// In lower case and without digits: "X-Api-Key", "apiKey2" and "API_KEY" all end in "api" and "key".
std::vector<std::string> wordsOfName(std::string_view name) {
    std::vector<std::string> words;
    unsigned char before = 0;
    for (const unsigned char letter : name) {
        if (std::isalpha(letter) != 0) {
            if (std::isalpha(before) == 0 || (std::islower(before) != 0 && std::isupper(letter) != 0))
                words.emplace_back();
            words.back() += static_cast<char>(std::tolower(letter));
        }
        before = letter;
    }
    return words;
}

/// Without {port}, {fresh} and the names of sweeps.
std::string withoutPlaceholders(std::string_view value) {
    std::string rest;
    for (std::size_t at = 0; at < value.size(); ++at) {
        const std::size_t end =
            value[at] == '{' ? value.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at + 1) : value.size();
        if (end < value.size() && value[end] == '}')
            at = end;
        else
            rest += value[at];
    }
    return rest;
}

bool isPlainPath(std::string_view value) {
    if (contains(value, " "))
        return false;
    const bool rooted = std::ranges::any_of(std::array{"/", "./", "../", "~/", "{fresh}"},
                                            [&](const char* start) { return value.starts_with(start); });
    // A key in base64 can begin with a slash.
    const std::string_view top = value.substr(0, value.find('/', 1));
    const bool mayBeKey = looksGenerated(value) || value.find_first_of("+=") != std::string_view::npos ||
                          (top != "/Users" && lowercase(top) != top);
    return hasKnownExtension(value) || (rooted && !mayBeKey);
}

} // namespace

bool namesSecret(std::string_view name) {
    std::vector<std::string> words = wordsOfName(name);
    while (!words.empty() && isAmong(words.back(), SecretStages))
        words.pop_back();
    if (words.empty() || isAmong(words.back(), NotSecretAtTheEnd) || name == "PWD")
        return false;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string& word = words[index];
        const bool owned = index > 0 && isAmong(words[index - 1], SecretOwners);
        if (isAmong(word, SecretAnywhere) || (owned && (word == "keys" || isAmong(word, SecretAtTheEnd))))
            return true;
    }
    return isAmong(words.back(), SecretAtTheEnd) &&
           std::ranges::none_of(words, [](const std::string& word) { return isAmong(word, NotSecretBefore); });
}

bool isKnownName(std::string_view name) {
    // Twice, for PYTORCH_CUDA_ALLOC_CONF.
    for (int pass = 0; pass < 2; ++pass)
        for (const std::string_view prefix : EnginePrefixes)
            name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    // A letter means something only as a flag, and -A is not -a.
    if (name.size() == 1 || (name.size() == 2 && name[0] == '-' && std::isupper(static_cast<unsigned char>(name[1]))))
        return false;
    const std::vector<std::string> words = wordsOfName(name);
    return !words.empty() && (isAmong(words.back(), KnownEndings) || isAmong(join(words, "-"), KnownNames));
}

bool namesSomeone(std::string_view name) {
    return std::ranges::any_of(wordsOfName(name),
                               [](const std::string& word) { return isAmong(word, WordsForSomeone); });
}

bool namesHost(std::string_view name) {
    const std::vector<std::string> words = wordsOfName(name);
    return !words.empty() && isAmong(words.back(), " host hostname addr address rpc origins ");
}

bool namesModelText(std::string_view name) {
    name.remove_prefix(name.starts_with(EnginePrefixes[0]) ? std::string_view(EnginePrefixes[0]).size() : 0);
    return isAmong(join(wordsOfName(name), "-"), ModelText);
}

bool isCommonHeader(std::string_view name) {
    return isAmong(lowercase(name), CommonHeaders);
}

bool isRouteWord(std::string_view word) {
    return isAmong(word, RouteWords);
}

bool isCommonFolder(std::string_view name) {
    return isAmong(lowercase(name), CommonFolders) || isRouteWord(name) || withoutPlaceholders(name).empty();
}

bool isPublicHost(std::string_view host) {
    return isAmong(host, " localhost 0.0.0.0 [::1] [::] ") || (host.starts_with("127.") && isNumeric(host)) ||
           isAmong(host, Providers) || hasPublicPaths(host);
}

bool hasPublicPaths(std::string_view host) {
    return isAmong(host, HostsWithPublicPaths);
}

bool isKnownWord(std::string_view value) {
    std::string stem = lowercase(value);
    const std::size_t digits = std::erase_if(stem, isDecimalDigit);
    return digits <= 4 && (isAmong(stem, KnownWords) || (digits > 0 && isAmong(stem, KnownStems)));
}

bool hasKnownExtension(std::string_view file) {
    return isAmong(file.substr(std::min(file.rfind('.'), file.size())), KnownExtensions);
}

bool steersEngines(std::string_view variable) {
    return variable == "LD_PRELOAD" || variable == "LD_LIBRARY_PATH" ||
           std::ranges::any_of(EnginePrefixes, [&](const char* prefix) { return variable.starts_with(prefix); });
}

bool isNumeric(std::string_view value) {
    const std::string text = lowercase(withoutPlaceholders(value));
    const std::size_t end = text.find_last_of("0123456789");
    const auto isExponent = [&](std::size_t at) {
        return text[at] == 'e' && at > 0 && isDecimalDigit(text[at - 1]) && end - at <= 3;
    };
    if (end == std::string::npos)
        return false;
    for (std::size_t at = 0; at < end; ++at)
        if (!isDecimalDigit(text[at]) && !contains("+-.,:;/| ", text.substr(at, 1)) && !isExponent(at))
            return false;
    const std::string unit = text.substr(end + 1);
    return unit.empty() || isAmong(unit, " . : % k m g t kb mb gb kib mib gib s ms h ");
}

bool holdsNoSecret(std::string_view value) {
    const bool variable = value.starts_with('$') && value.size() > 1 && !isDecimalDigit(value[1]) &&
                          value.find_first_not_of("${}_ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == std::string_view::npos;
    return variable || withoutPlaceholders(value).empty() || isAmong(lowercase(value), " true false none null ");
}

bool looksGenerated(std::string_view value) {
    std::size_t length = 0;
    std::size_t changes = 0;
    const auto kindOf = [](unsigned char letter) { return std::isdigit(letter) ? 0 : std::islower(letter) ? 1 : 2; };
    for (std::size_t at = 0; at < value.size(); ++at) {
        length = std::isalnum(static_cast<unsigned char>(value[at])) != 0 ? length + 1 : 0;
        changes = length > 1 ? changes + (kindOf(value[at]) != kindOf(value[at - 1]) ? 1 : 0) : 0;
        if (length >= 12 && changes >= 4 && changes * 3 >= length)
            return true;
    }
    return false;
}

Sensitivity sensitivityOf(std::string_view name, std::string_view value) {
    if (holdsNoSecret(value))
        return Sensitivity::Harmless;
    if (namesSecret(name))
        return Sensitivity::Secret;
    if (namesSomeone(name) && !isKnownWord(value) && !isPlainPath(value))
        return Sensitivity::Unknown;
    // A known name does not vouch for what looks like a key. But revisions and the files of models are named by hashes.
    const bool mayBeKey = looksGenerated(value) && value.find_first_of("/.") == std::string_view::npos &&
                          !lowercase(name).ends_with("revision");
    const bool harmless = (isKnownName(name) && !mayBeKey) || isNumeric(value) || isPlainPath(value) ||
                          std::ranges::all_of(split(value, ','), isKnownWord);
    return harmless ? Sensitivity::Harmless : Sensitivity::Unknown;
}

} // namespace neartie
