#include "masking/rewriter.h"

#include "base/error.h"
#include "base/patterns.h"
#include "base/text.h"
#include "masking/marks.h"
#include "masking/shapes.h"
#include "model/command_line.h"
#include "model/recording.h"
#include "model/request_body.h"
#include "model/variations.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

using enum Sensitivity;
using std::string;
using std::string_view;

/// Commands within commands, and JSON within them. What lies deeper is masked whole.
constexpr int DeepestNesting = 12;

string rewriteParts(string_view text, char separator, const std::function<string(string_view)>& rewrite) {
    std::vector<string> parts;
    std::ranges::transform(split(text, separator), std::back_inserter(parts), rewrite);
    return join(parts, {&separator, 1});
}

/// The name and the value of NAME=value. Base64 ends in equals signs, and is no assignment.
std::optional<std::vector<string_view>> assignmentIn(string_view text) {
    static const Pattern assignment(R"((?s)([\w.-]+)=(=*[^=].*))");
    return assignment.groupsOf(text);
}

bool isFlagWord(string_view word) {
    static const Pattern flag(R"((?s)-[^\s=]+(=.*)?|-H.+)");
    return flag.matches(word) && !isNumeric(word);
}

/// As after `sh -c`, or in a variable such as EXTRA_ARGS.
bool holdsCommand(string_view name, string_view text) {
    static const Pattern flagOfShell("-[a-z]*c");
    return contains(text, " ") && !isNumeric(text) &&
           (text.starts_with('-') || flagOfShell.matches(name) || contains(text, " --") ||
            (isKnownName(name) && contains(text, "=")));
}

bool isAddress(string_view text) {
    static const Pattern address(R"(\S+://.*|\S+@[^\s@]+|\d{1,3}(\.\d{1,3}){3}(:\S+)?)");
    return address.matches(text) && !contains(text, "@sha256:");
}

string spelled(const Json& scalar) {
    return scalar.is_string() ? textOf(scalar) : dumpJson(scalar);
}

/// A number stays a number unless it is masked.
void replaceScalar(Json& scalar, const string& rewritten) {
    if (rewritten != spelled(scalar))
        scalar = rewritten;
}

} // namespace

Study Rewriter::study(Study study) const {
    forEachField(study, [this](const StudyField& each) { field(each); });
    return study;
}

void Rewriter::field(const StudyField& field) const {
    using enum StudyField::Kind;
    const auto each = [&](const auto& rewrite) {
        for (string& text : field.texts)
            text = text.empty() ? text : rewrite(text);
    };
    // clang-format off
    switch (field.kind) {
    case Label:    return each(m_rules.label);
    case Prompt:   return each(m_rules.prompt);
    case Request:  return each([&](const string& text) { return request(text, field.name); });
    case Route:    return each([&](const string& text) { return route(text); });
    case Url:      return each([&](const string& text) { return url(text); });
    case Header:   return each([&](const string& text) { return header(field.name, text); });
    case Key:      return each([&](const string& text) { return secret(field.name, text, field.name); });
    case Value:    return each([&](const string& text) { return value(field.name, text); });
    case FilePath: return each([&](const string& text) { return path(text); });
    case Switches: return each([&](const string& text) { return holdsNoValue(text) ? text : script(text); });
    case Command:  return command(field.texts);
    case Ssh:
    case Slurm:    return options(field.texts, field.kind);
    }
    // clang-format on
}

std::optional<string> Rewriter::fact(const Fact& fact) const {
    if (fact.name == "Environment")
        return rewriteParts(fact.value, '\n', [this](string_view line) {
            const string name(line.substr(0, line.find('=')));
            return name + "=" + value(name, line.substr(std::min(name.size() + 1, line.size())));
        });
    if (fact.name == "Command") {
        try {
            std::vector<string> words = splitCommand(fact.value);
            command(words);
            return joinCommand(words);
        } catch (const Error&) {
            return substitute("command", fact.value, Unknown, {});
        }
    }
    if (fact.name.starts_with("Edit of "))
        return value("edit", fact.value);
    if (fact.name == "URL" || fact.name == NodeFact)
        return url(fact.value);
    return std::nullopt;
}

string Rewriter::substitute(string_view name, string_view value, Sensitivity sensitivity, string_view lead) const {
    if (markLength(value) == value.size())
        sensitivity = Harmless;
    else if (sensitivity < Unknown && maskSecretShapes(value) != value)
        sensitivity = Unknown;
    return value.empty() ? "" : m_rules.value({string(name), string(value), sensitivity, string(lead)});
}

string Rewriter::secret(string_view name, string_view text, string_view lead) const {
    static const Pattern scheme(R"((?i)(bearer|basic|token) +(\S+))");
    if (const auto parts = scheme.groupsOf(text))
        return string(parts->front()) + " " + secret(name, parts->back(), parts->front());
    return substitute(name, text, holdsNoSecret(text) ? Harmless : Secret, lead);
}

string Rewriter::header(string_view name, string_view text) const {
    if (namesSecret(name))
        return secret(name, text, name);
    return substitute(name, text, holdsNoSecret(text) || isCommonHeader(name) ? Harmless : Unknown, name);
}

string Rewriter::value(string_view name, string_view text, int depth) const {
    static const Pattern headerLine(R"(([\w-]+): *(.*))");
    if (depth > DeepestNesting)
        return substitute(name, text, Unknown, name);
    if (namesModelText(name))
        return text.starts_with('/') ? path(text) : m_rules.prompt(text);
    if (const Json original = parseJsonOrNull(text); original.is_structured()) {
        Json json = original;
        settings(json, string(name), depth + 1);
        return json == original ? string(text) : dumpJson(json);
    }
    if (namesSecret(name))
        return secret(name, text, name);
    if (const auto parts = headerLine.groupsOf(text);
        parts && !isNumeric(text) && (name == "-H" || contains(lowercase(name), "header")))
        return string(text.substr(0, text.size() - parts->back().size())) + header(parts->front(), parts->back());
    if (holdsCommand(name, text))
        return script(text, depth + 1);
    if (const auto parts = assignmentIn(text); parts && (!isKnownName(name) || namesSecret(parts->front())))
        return string(parts->front()) + "=" + value(parts->front(), parts->back(), depth + 1);
    if (namesHost(name) && !isKnownWord(text))
        return rewriteParts(text, ',', [this](string_view each) { return url(each); });
    if (isAddress(text) && (contains(text, ":") || !contains(text, "@") || isKnownName(name)))
        return url(text);
    const string kept = substitute(name, text, sensitivityOf(name, text), name);
    return kept.starts_with('/') && !contains(kept, ":") ? path(kept) : places(kept);
}

void Rewriter::settings(Json& json, const string& name, int depth) const {
    if (!json.is_structured())
        return replaceScalar(json, value(name, spelled(json), depth));
    if (json.is_array() && !namesSecret(name) &&
        std::ranges::any_of(json, [](const Json& each) { return isFlagWord(textOf(each)); })) {
        std::vector<string> words;
        std::ranges::transform(json, std::back_inserter(words), spelled);
        command(words, depth + 1);
        for (std::size_t index = 0; index < words.size(); ++index)
            replaceScalar(json[index], words[index]);
        return;
    }
    for (const auto& item : json.items())
        settings(item.value(), json.is_array() || namesSecret(name) ? name : item.key(), depth + 1);
}

string Rewriter::request(const string& body, const string& name) const {
    const Json original = parseJsonOrNull(body);
    if (!original.is_structured())
        return substitute("request", body, Unknown, {});
    Json json = original;
    requestField(json, name);
    return json == original ? body : dumpJson(json);
}

void Rewriter::requestField(Json& json, const string& name) const {
    const bool forModel = namesModelText(name);
    const bool personal = namesSecret(name) || namesSomeone(name) || name.ends_with("headers");
    // A tool without a schema is one that the server calls itself, so its fields are addresses and keys.
    if (name == "tools" && json.is_object() && !json.contains("function") && !json.contains("parameters") &&
        !json.contains("input_schema") && json.contains("type")) {
        for (const auto& item : json.items())
            requestField(item.value(), isAmong(item.key(), " type name description format ") ? "text" : item.key());
        return;
    }
    if (json.is_structured()) {
        // The keys of somebody's metadata can name a person too.
        static const Pattern identifier(R"([A-Za-z_][\w-]{0,30})");
        if (personal && !forModel && json.is_object()) {
            Json renamed = Json::object();
            for (const auto& item : json.items())
                renamed[identifier.matches(item.key()) ? item.key() : header(name, item.key())] = item.value();
            json = std::move(renamed);
        }
        // What lies within a prompt, a secret or somebody's metadata is of that kind too, whatever it is called.
        for (const auto& item : json.items())
            requestField(item.value(), json.is_array() || forModel || personal ? name : item.key());
        return;
    }
    const string text = json.is_string() || personal ? spelled(json) : "";
    if (text.empty() || (name == "cache_salt" && isSaltOfNeartie(text)))
        return;
    if (forModel)
        replaceScalar(json, m_rules.prompt(text));
    else if (personal || name == "cache_salt")
        replaceScalar(json, header(name, text));
    else if (sensitivityOf(name, text) == Harmless || isAddress(text))
        replaceScalar(json, value(name, text));
    else // A trace sends the recorded request again, so the recording needs its other fields as they are.
        replaceScalar(json, substitute(name, text, Private, name));
}

string Rewriter::host(string_view name) const {
    return substitute("host", name, isPublicHost(lowercase(name)) || holdsNoSecret(name) ? Harmless : Private, {});
}

string Rewriter::url(string_view text) const {
    static const Pattern simple(R"(([a-zA-Z][\w+.-]*://)?(?:([^/@:?#\s]*)(?::([^/?#\s]*))?(@))?)"
                                R"((\[[0-9a-fA-F:]+\]|[\w.{}-]*)(:\d+|:\{port\})?([/?][^#@\s]*)?)");
    const auto parts = simple.groupsOf(text);
    if (!parts)
        return substitute("URL", text, Unknown, {});
    const auto [scheme, user, password, at, name, port, rest] =
        std::tie((*parts)[0], (*parts)[1], (*parts)[2], (*parts)[3], (*parts)[4], (*parts)[5], (*parts)[6]);
    // Over HTTP, a login without a password is often a token.
    const string login = password.empty() && scheme.starts_with("http")
                             ? secret("URL password", user, "//")
                             : substitute("user", user, Private, {}) +
                                   (password.empty() ? "" : ":" + secret("URL password", password, user));
    return string(scheme) + login + string(at) + host(name) + string(port) + route(rest, string(name) + string(port));
}

string Rewriter::route(string_view path, string_view host) const {
    const std::size_t query = std::min(path.find('?'), path.size());
    string lead(host);
    string rewritten = rewriteParts(path.substr(0, query), '/', [&](string_view part) {
        const bool known = isRouteWord(part) || (hasPublicPaths(host) && !looksGenerated(part));
        const string before = part.empty() ? lead : std::exchange(lead, string(part));
        return known ? string(part) : substitute("URL path", part, Unknown, before);
    });
    if (query == path.size())
        return rewritten;
    return rewritten + "?" + rewriteParts(path.substr(query + 1), '&', [this](string_view parameter) {
               const auto parts = assignmentIn(parameter);
               return parts ? string(parts->front()) + "=" + header(parts->front(), parts->back())
                            : substitute("URL query", parameter, Unknown, "?");
           });
}

string Rewriter::path(string_view text) const {
    static const Pattern inHome(R"((/root|(?:/[^/]+)*?/(?:home|[Uu]sers)/[^/]+)(/.*)?)");
    static const Pattern ofSystem("/(usr|lib|lib64|bin|sbin|etc|dev|proc|sys)/.*");
    string home;
    if (const auto parts = inHome.groupsOf(text); parts && !hasKnownExtension(parts->front())) {
        home = substitute("home", parts->front(), Private, {});
        text = parts->back();
    } else if (ofSystem.matches(text) || !(text.starts_with('/') || text.starts_with("~/"))) {
        return substitute({}, text, Harmless, {});
    }
    // The file's own name stays, and so does the place of a Python module within its package.
    const std::size_t end = std::min({text.rfind('/'), text.find("/site-packages/"), text.size()});
    const string folders = rewriteParts(text.substr(0, end), '/', [this](string_view folder) {
        return folder == "~" || isCommonFolder(folder) ? string(folder) : substitute("folder", folder, Private, {});
    });
    return home + folders + substitute({}, text.substr(end), Harmless, {});
}

string Rewriter::places(string_view text) const {
    static const Pattern address(
        R"(([a-zA-Z][\w+.-]*://[^\s"'<>`]*[^\s"'<>`.,:;)\]]|[\w.+-]+@(?:HOST[\w-]*|[a-zA-Z][\w-]*(?:\.[\w-]+)+))"
        R"(|\b(?:10\.\d+|172\.(?:1[6-9]|2\d|3[01])|192\.168|100\.\d+)\.\d+\.\d+\b|\b\d+\.\d+\.\d+\.\d+:\d+))");
    static const Pattern unixPath(R"((?:^|[\s"'=:(\[,`])(~?(?:/[\w.+@%{}-]+){2,}))");
    static const Pattern windowsHome(R"(([A-Za-z]:\\+Users\\+[^\\\s"']+))");
    static const Pattern namedHost(
        R"(\b(?:on|to|from|at|host) ([a-zA-Z][a-zA-Z\d-]*(?:\.[a-zA-Z\d-]+){2,})(?:$|[\s,;:]))");
    string rewritten = address.replaceAll(text, [this](string_view each) { return url(each); });
    rewritten = namedHost.replaceAll(
        rewritten, [this](string_view each) { return hasKnownExtension(each) ? string(each) : host(each); });
    rewritten = unixPath.replaceAll(rewritten, [this](string_view each) { return path(each); });
    return windowsHome.replaceAll(rewritten,
                                  [this](string_view each) { return substitute("home", each, Private, {}); });
}

void Rewriter::command(std::span<string> words, int depth) const {
    static const Pattern separator(R"(;|&&?|\|\|?|--|\d?>&\d|\d?>>?)");
    static const Pattern attachedValue(R"((?s)(-H|-[a-zA-Z])([^=]*:.*|[^=]*[A-Z\d/][^=]{4,}))");
    static const Pattern sshFlagWithoutValue("-[46AaCfNnqTtvXxY]+");
    string flag;                  // The flag whose value may come next.
    bool takesManyValues = false; // An unknown long flag takes every word up to the next flag.
    bool followsFlag = false;
    string program;
    for (string& word : words) {
        const string before = std::exchange(flag, takesManyValues ? flag : "");
        // A password may begin with a dash.
        const bool mayBeValue = !isFlagWord(word) || (followsFlag && word.size() > 5 && !word.starts_with("--"));
        followsFlag = false;
        const bool isSecret = (namesSecret(before) && mayBeValue) || (program == "sshpass" && before == "-p");
        if (separator.matches(word)) {
            flag = program = "";
        } else if (isSecret) {
            word = secret(before, word, before);
        } else if (const auto attached = attachedValue.groupsOf(word)) {
            word = string(attached->front()) + value(attached->front(), attached->back(), depth);
            flag.clear();
        } else if (const std::size_t equals = word.find('='); isFlagWord(word) && equals != string::npos) {
            word = word.substr(0, equals + 1) + value(word.substr(0, equals), word.substr(equals + 1), depth);
            flag.clear();
        } else if (isFlagWord(word)) {
            flag = program == "ssh" && sshFlagWithoutValue.matches(word) ? "" : word;
            followsFlag = true;
            takesManyValues = word.starts_with("--") && !isKnownName(word) && word != "--port" && word != "--env" &&
                              word != "--publish" && word != "--shm-size";
        } else if (!before.empty()) {
            word = program == "ssh" && before == "-J" ? value("host", word) : value(before, word, depth);
        } else {
            const bool isHost = program == "ssh";
            program = word.substr(word.rfind('/') + 1);
            word = isHost ? url(word) : argument(word, depth);
        }
    }
}

/// A word of no flag: the program, a subcommand, a model, a variable for `env`, or a whole command for ssh.
string Rewriter::argument(string_view word, int depth) const {
    static const Pattern inRegistry(R"(([\w-]+(?:\.[\w-]+)+)((?::\d+)?/.*))");
    static const Pattern plain(R"([\w./~{}:@+$<>-]*)");
    if (const auto parts = assignmentIn(word); parts && (depth > 0 || !contains(word, " -")))
        return string(parts->front()) + "=" + value(parts->front(), parts->back(), depth + 1);
    if (word.starts_with('/') && !contains(word, " -"))
        return path(word);
    if (contains(word, " "))
        return script(word, depth + 1);
    if (isAddress(word))
        return url(word);
    if (const auto parts = inRegistry.groupsOf(word); parts && contains(parts->back(), ":"))
        return host(parts->front()) + string(parts->back());
    const bool mayBeKey = looksGenerated(word) && word.find_first_of("/.") == string_view::npos;
    return plain.matches(word) && !mayBeKey && markLength(word) == 0 ? path(word)
                                                                     : substitute("argument", word, Unknown, {});
}

string Rewriter::script(string_view text, int depth) const {
    std::vector<string> before;
    try {
        before = depth > DeepestNesting ? before : splitCommand(replaceAll(text, ";", " ; "));
    } catch (const Error&) {
        // An open quote leaves no words.
    }
    std::vector<string> after = before;
    command(after, depth + 1);
    if (after == before && !before.empty())
        return string(text);
    // The line keeps its spelling. That works only if each word stands in it as it reads, without quotes in its middle.
    string rewritten;
    string_view rest = text;
    for (std::size_t index = 0; index < before.size(); ++index) {
        const std::size_t at = rest.find(before[index]);
        if (at == string_view::npos || rest.substr(0, at).find_first_not_of(" \t\n\"'\\") != string_view::npos)
            break;
        rewritten.append(rest.substr(0, at)).append(after[index]);
        rest.remove_prefix(at + before[index].size());
        if (index + 1 == before.size())
            return rewritten.append(rest);
    }
    return substitute("command", text, Unknown, {});
}

/// The options of ssh and srun say where a server runs. The recording keeps them, so that it can be run there again.
void Rewriter::options(std::span<string> words, StudyField::Kind kind) const {
    static const Pattern option(R"((?s)(-o ?\w+[= ]|--[\w-]+=|-[a-zA-Z]|\w+[= ])?(.*))");
    static const Pattern variable(R"(\b([A-Z][A-Z\d_]*=[^,\s]+))");
    static const Pattern harmlessOption(
        "-[pCGct]|--(partition|constraint|gres|gpus.*|cpus.*|mem.*|time|export)=?|-oSetEnv[= ]");
    string lead;
    for (string& word : words) {
        if (kind == StudyField::Kind::Ssh && &word == &words.back()) {
            word = url(word);
        } else if (word.starts_with('-') && (word.size() == 2 || (word[1] == '-' && !contains(word, "=")))) {
            lead = word;
        } else {
            const std::vector<string_view> parts = option.groupsOf(word).value();
            const string name = replaceAll((word.starts_with('-') ? "" : lead) + string(parts.front()), "-o ", "-o");
            const string text =
                variable.replaceAll(parts.back(), [this](string_view each) { return argument(each, 1); });
            const bool isHost = contains(" -J -oProxyJump= -oHostName= -w --nodelist= ", " " + name + " ");
            word = string(parts.front()) +
                   (isHost                              ? value("host", text)
                    : name == "-l" || name == "-oUser=" ? substitute("user", text, Private, {})
                    : harmlessOption.matches(name) || isNumeric(text)
                        ? places(text)
                        : substitute(name, text, Private, parts.front().empty() ? lead : parts.front()));
        }
    }
}

} // namespace neartie
