#include "store/secrets.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/command_line.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include <unistd.h>

namespace neartie {
namespace {

constexpr std::string_view Masked = "MASKED";
// Masking a shorter value would riddle the logs, and such a value protects nothing.
constexpr std::size_t ShortestSecret = 4;

/// By its last word, so that --hf-token is one, and --max-tokens and --api-key-file are not.
bool namesSecret(std::string_view name) {
    const std::string lower =
        replaceAll(lowercase(name.substr(0, name.find_last_not_of("0123456789_-") + 1)), "-", "_");
    constexpr std::array<std::string_view, 11> endings{"key",         "token",         "secret",     "password",
                                                       "passwd",      "_pass",         "passphrase", "auth",
                                                       "credentials", "authorization", "api_keys"};
    constexpr std::array<std::string_view, 4> harmless{"eos", "bos", "pad", "per"};
    return std::ranges::any_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); }) &&
           std::ranges::none_of(harmless,
                                [&](std::string_view word) { return lower.ends_with(fmt::format("{}_token", word)); });
}

bool isKeyLetter(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
}

std::string maskKeyShapes(std::string text) {
    for (const std::string_view prefix : {"sk-", "hf_", "ghp_", "github_pat_", "gsk_", "nvapi-", "xai-", "Bearer "}) {
        for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + 1)) {
            const std::size_t begin = at + prefix.size();
            std::size_t end = begin;
            while (end < text.size() && isKeyLetter(text[end]))
                ++end;
            const std::string_view rest = std::string_view(text).substr(begin, end - begin);
            const bool random =
                rest.size() >= 16 && rest.find_first_of("0123456789ABCDEFGHIJKLMNOP") != std::string::npos;
            if ((at == 0 || !isKeyLetter(text[at - 1])) && (random || (prefix == "Bearer " && rest.size() >= 8)))
                text.replace(begin, end - begin, Masked);
        }
    }
    return text;
}

} // namespace

Masker::Masker(const Study& study) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        const std::size_t equals = variable.find('=');
        if (equals != std::string::npos && namesSecret(variable.substr(0, equals)) && variable.size() - equals > 8)
            learn(variable.substr(equals + 1));
    }
    learnFromJson(parseJsonOrNull(study.request.extra));
    for (const Prompt& prompt : study.prompts)
        if (!prompt.body.empty())
            learnFromJson(parseJsonOrNull(prompt.body));
    for (const Arm& arm : study.arms) {
        learnFromWords(arm.command);
        learnFromWords(arm.stop);
        learnFromUrl(arm.url);
        learn(arm.pastedKey);
        for (const auto& [name, value] : arm.env)
            namesSecret(name) || name == arm.apiKeyEnv ? learn(value) : learnFromWords({value});
        if (const char* key = arm.apiKeyEnv.empty() ? nullptr : std::getenv(arm.apiKeyEnv.c_str()))
            learn(key);
        learnFromJson(parseJsonOrNull(arm.request.extra));
        for (const auto& [file, edit] : arm.edits)
            learnFromJson(parseJsonOrNull(edit));
    }
    // A secret that contains another must go first.
    std::ranges::sort(m_secrets, std::greater(), &std::string::size);
}

void Masker::learn(std::string_view secret) {
    secret = trim(secret);
    if (secret.size() < ShortestSecret || secret.starts_with('{') || secret == "true" || secret == "false")
        return;
    m_secrets.emplace_back(secret);
    const std::string quoted = dumpJson(secret);
    m_secrets.push_back(quoted.substr(1, quoted.size() - 2));
    // llama-server takes several keys, with commas between.
    if (contains(secret, ","))
        for (const std::string_view part : split(secret, ','))
            learn(part);
}

void Masker::learnFromWords(const std::vector<std::string>& words) {
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string_view word = words[index];
        const std::size_t equals = word.find('=');
        // A command for `sh -c` or ssh is one word with words in it.
        if (contains(word, " ")) {
            std::vector<std::string> inner;
            for (const std::string_view part : split(word, ' '))
                inner.push_back(replaceAll(replaceAll(part, "'", ""), "\"", ""));
            learnFromWords(inner);
        }
        if (equals != std::string::npos && namesSecret(word.substr(0, equals)))
            learn(word.substr(equals + 1));
        else if (((word.starts_with('-') && namesSecret(word)) || word == "-hft") && index + 1 < words.size() &&
                 !words[index + 1].starts_with("--"))
            learn(words[index + 1]);
        // vLLM takes several keys after one flag.
        for (std::size_t next = index + 2; word.starts_with("--api-key") && namesSecret(word) && next < words.size() &&
                                           !words[next - 1].starts_with('-') && !words[next].starts_with('-');
             ++next)
            learn(words[next]);
        if (const std::size_t brace = word.find('{'); brace != std::string::npos)
            learnFromJson(parseJsonOrNull(word.substr(brace)));
        if (contains(word, "://") || (contains(word, "@") && word.find(':') < word.find('@')))
            learnFromUrl(word);
    }
}

void Masker::learnFromJson(const Json& value) {
    if (!value.is_structured())
        return;
    for (const auto& [name, each] : value.items()) {
        if (each.is_string() && namesSecret(name))
            learn(textOf(each));
        // What the model reads is the prompt, whatever its fields are called.
        else if (!contains(" messages tools functions response_format state questions ", " " + name + " "))
            learnFromJson(each);
    }
}

void Masker::learnFromUrl(std::string_view url) {
    if (const std::size_t scheme = url.find("://"); scheme != std::string::npos)
        url.remove_prefix(scheme + 3);
    const std::string_view authority = url.substr(0, url.find('/'));
    if (const std::size_t at = authority.rfind('@'); at != std::string::npos) {
        const std::string_view login = authority.substr(0, at);
        learn(login.substr(login.find(':') + 1));
    }
    if (const std::size_t query = url.find('?'); query != std::string::npos)
        for (const std::string_view parameter : split(url.substr(query + 1), '&'))
            if (const std::string_view name = split(parameter, '=').front(); namesSecret(name) || name == "sig")
                learn(parameter.substr(parameter.find('=') + 1));
}

std::string Masker::withoutKnown(std::string_view text) const {
    std::string masked(text);
    for (const std::string& secret : m_secrets)
        if (contains(masked, secret))
            masked = replaceAll(masked, secret, Masked);
    return masked;
}

std::string Masker::mask(std::string_view text) const {
    return maskKeyShapes(withoutKnown(text));
}

Study Masker::mask(Study study) const {
    const auto maskInPlace = [this](std::string& text) { text = mask(text); };
    maskInPlace(study.request.extra);
    for (Prompt& prompt : study.prompts) {
        maskInPlace(prompt.route);
        prompt.body = withoutKnown(prompt.body);
    }
    for (Arm& arm : study.arms) {
        std::ranges::for_each(arm.command, maskInPlace);
        std::ranges::for_each(arm.stop, maskInPlace);
        maskInPlace(arm.name);
        maskInPlace(arm.url);
        arm.pastedKey.clear();
        maskInPlace(arm.request.extra);
        for (auto& [name, value] : arm.env)
            maskInPlace(value);
        for (auto& [file, edit] : arm.edits)
            maskInPlace(edit);
    }
    return study;
}

std::string apiKeyOf(const Arm& arm) {
    if (arm.apiKeyEnv.empty()) {
        std::string keys = arm.pastedKey.empty() ? flagValue(arm.command, "--api-key") : arm.pastedKey;
        for (const char* name : {"LLAMA_API_KEY", "VLLM_API_KEY"})
            if (keys.empty() && arm.env.contains(name))
                keys = arm.env.at(name);
        return std::string(split(keys, ',').front());
    }
    const char* key =
        arm.env.contains(arm.apiKeyEnv) ? arm.env.at(arm.apiKeyEnv).c_str() : std::getenv(arm.apiKeyEnv.c_str());
    if (key == nullptr || trim(key).empty())
        throw Error(
            fmt::format("The environment variable {} is not set, and the arm \"{}\" takes its key from it. Export "
                        "it, then run again.",
                        arm.apiKeyEnv, arm.name));
    return std::string(trim(key));
}

} // namespace neartie
