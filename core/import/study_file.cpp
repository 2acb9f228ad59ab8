#include "import/study_file.h"

#include "base/json.h"
#include "base/resources.h"
#include "base/text.h"
#include "engines/engine.h"
#include "hosts/host.h"
#include "http/endpoint.h"
#include "model/scoring.h"
#include "model/variations.h"
#include "probes/probe.h"
#include "store/key_reader.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

constexpr int WidestRound = 4096;
constexpr double LongestWaitSeconds = 7 * 24 * 3600;

class ProblemList {
public:
    explicit ProblemList(std::vector<StudyProblem>& problems, int arm = -1) : m_problems(problems), m_arm(arm) {}

    void require(bool holds, const std::string& key, const std::string& message) {
        if (!holds)
            m_problems.push_back({m_arm, key, message});
    }

    void range(const std::string& key, std::optional<double> value, double least, double most) {
        require(!value || (*value >= least && *value <= most), key,
                fmt::format("`{}` must be between {} and {}.", key.substr(key.rfind('.') + 1), least, most));
    }

    void widths(const std::vector<int>& widths) {
        for (const int width : widths)
            range("widths", width, 1, WidestRound);
        require(std::set(widths.begin(), widths.end()).size() == widths.size(), "widths",
                "`widths` has a width twice. Remove one; `rounds` sets how often each is tried.");
    }

    template <typename Settings>
    void request(const Settings& request) {
        range("request.max_tokens", request.maxTokens, 1, 1'000'000);
        range("request.top_logprobs", request.topLogprobs, 0, 1000);
        range("request.timeout", request.timeoutSeconds, 0.001, LongestWaitSeconds);
        range("request.temperature", request.temperature, 0, 100);
        const Json extra = request.extra.empty() ? Json::object() : parseJsonOrNull(request.extra);
        require(extra.is_object(), "request.extra", "`extra` must be a table.");
        // Neartie could not tell a cut answer, or a sampled one, if these were changed behind its back.
        for (const char* key : {"max_tokens", "max_completion_tokens", "n_predict", "temperature", "stream", "n"})
            require(!extra.contains(key), "request.extra",
                    fmt::format("`extra` cannot set `{}`. Use the request's own max_tokens, temperature or stream, and "
                                "`widths` for copies.",
                                key));
    }

private:
    std::vector<StudyProblem>& m_problems;
    int m_arm;
};

void checkLaunch(const Arm& arm, ProblemList& list) {
    list.require(mentions(arm, "{port}") || fixedPortOf(arm), "command",
                 "Neartie cannot tell where this server will listen. Write {port} where its port goes, as in "
                 "`--port {port}`.");
    for (const char* word : {"|", "||", "&&", ";", ">", ">>", "2>&1", "&"})
        list.require(std::ranges::find(arm.command, word) == arm.command.end(), "command",
                     fmt::format("No shell runs the command, so `{}` would reach the server as an argument. Remove it, "
                                 "or put the command in a script.",
                                 word));
    list.require(!contains(arm.command.front(), "=") || contains(split(arm.command.front(), '=').front(), "/"),
                 "command", "The command starts with a variable. Move it to `env`, as in env = { NAME = \"value\" }.");
    list.require(arm.fresh.empty() || mentions(arm, "{fresh}") || contains(arm.cwd, "{fresh}"), "fresh",
                 "Nothing uses the fresh copies. Write {fresh}/NAME in the command or the environment.");
    list.range("ready_timeout", arm.readyTimeoutSeconds, 0.001, LongestWaitSeconds);
    list.range("stop_timeout", arm.stopTimeoutSeconds, 0, LongestWaitSeconds);
}

void checkPlace(const Arm& arm, ProblemList& list) {
    list.require(
        arm.launched() || !arm.invariant, "invariant",
        "Neartie can give the invariant kernels only to a server that it starts. Give its `command`, or remove "
        "`invariant` and start the server yourself with `neartie invariant --`.");
    list.require(arm.launched() || !arm.runsElsewhere(), arm.ssh.empty() ? "slurm" : "ssh",
                 "`ssh` and `slurm` say where a `command` runs. Give one, or remove them to measure the URL.");
    list.require(arm.ssh.empty() || (arm.ssh.front() != "ssh" && !arm.ssh.back().starts_with('-')), "ssh",
                 R"(`ssh` is what follows the word ssh, with the host last, such as "-p 2222 me@gpu-box".)");
    list.require(!arm.slurm || arm.slurm->empty() || arm.slurm->front().starts_with('-'), "slurm",
                 R"(`slurm` is the options that follow the word srun, such as "-p h100 --gres gpu:1".)");
    const auto refuse = [&](const char* key, const std::vector<std::string>& words, std::string_view flags) {
        for (const std::string& word : words)
            list.require(
                !word.starts_with('-') || !contains(flags, " " + word.substr(0, word.find('=')) + " "), key,
                fmt::format("Remove {} from `{}`. Neartie needs the input and output of the command as they are, "
                            "and keeps the server's log itself.",
                            word, key));
    };
    refuse("ssh", arm.ssh, " -t -tt -N -n -f ");
    refuse("slurm", arm.slurm.value_or(std::vector<std::string>()), " -l --label -o --output -i --input --pty ");
    const std::string options = replaceAll(lowercase(join(arm.ssh, " ")), "=", " ");
    for (const char* option : {"stricthostkeychecking", "knownhostscommand", "knownhostsfile /dev/null"})
        list.require(!contains(options, option), "ssh",
                     "A study cannot change how host keys are checked. Remove that option, and connect once with ssh "
                     "to accept the host's key.");
}

void checkArm(const Study& study, const Arm& arm, ProblemList& list) {
    list.require(!trim(arm.name).empty(), "name", "Give the arm a name.");
    list.require(std::ranges::find(study.arms, arm.name, &Arm::name).base() == &arm, "name",
                 fmt::format("Two arms are named \"{}\". Rename one.", arm.name));
    list.require(arm.launched() || !arm.url.empty(), "command",
                 "An arm needs a `command` that starts its server, or the `url` of one that runs.");
    checkPlace(arm, list);
    if (arm.launched())
        checkLaunch(arm, list);
    else
        list.require(arm.env.empty() && arm.fresh.empty() && arm.stop.empty() && arm.cwd.empty(), "url",
                     "`env`, `cwd`, `fresh` and `stop` have no effect on a server that runs already. Remove them, or "
                     "give a `command`.");
    try {
        if (!arm.url.empty())
            Endpoint::parse(replaceAll(arm.url, "{port}", "1"));
    } catch (const Error& failure) {
        list.require(false, "url", failure.what());
    }
    std::vector<std::string> names;
    for (const Engine& engine : engines())
        names.push_back(engine.name);
    list.require(arm.engine.empty() || findEngine(arm.engine) != nullptr, "engine",
                 fmt::format("Unknown engine `{}`. Choose {}, or remove the key to detect it.", arm.engine,
                             listed(names, "or")));
    list.require(std::ranges::all_of(arm.apiKeyEnv, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }),
                 "api_key_env", "`api_key_env` is the name of an environment variable, not the key itself.");
    for (const auto& [name, value] : arm.headers)
        list.require(
            !name.empty() && name.find_first_of(": ") == std::string::npos && printable(name + value) == name + value,
            "headers",
            fmt::format(
                "The header \"{}\" has a line break or a control character, or a colon or a space in its name. Remove it.",
                shortened(printable(name), 40)));
    list.widths(arm.widths);
    list.request(arm.request);
    const RequestSettings request = study.requestFor(arm);
    list.require(
        request.temperature == 0 || request.seed, "request.temperature",
        "Above temperature 0, answers are meant to differ unless they share a seed. Add `seed` to the request.");
}

void checkScoring(const Study& study, ProblemList& list) {
    const std::string& rule = study.quality.score;
    list.require(rule.empty() || std::ranges::count(ScoringRules, rule) > 0, "quality.score",
                 "`score` must be exact, last-number or regex.");
    const auto decimalComma = std::ranges::find_if(study.prompts, hasDecimalComma, &Prompt::expected);
    const auto ambiguous = std::ranges::find_if(study.prompts, hasAmbiguousMark, &Prompt::expected);
    if (decimalComma != study.prompts.end() && ambiguous != study.prompts.end() &&
        (rule.empty() || rule == "last-number"))
        list.require(
            false, "quality.score",
            fmt::format(
                "The expected answer \"{}\" has a decimal comma, so \"{}\" could be read in two ways. Write every "
                "number with a decimal point, and with no mark between its thousands.",
                decimalComma->expected, ambiguous->expected));
    const auto unsuited = std::ranges::find_if(study.prompts, [&](const Prompt& each) {
        return !rule.empty() && !each.expected.empty() && !isRightAnswer("", each.expected, rule);
    });
    if (unsuited != study.prompts.end())
        list.require(false, "quality.score",
                     fmt::format("The expected answer \"{}\" of prompt {} {}. Mend it, or choose another `score`.",
                                 shortened(unsuited->expected, 60), unsuited - study.prompts.begin(),
                                 rule == "regex" ? "is too long, or is no regular expression without back-references"
                                                 : "has no number in it"));
}

void checkSweep(const Study& study, const Sweep& sweep, ProblemList& list) {
    list.require(std::set(sweep.values.begin(), sweep.values.end()).size() == sweep.values.size(), "sweep",
                 "`sweep` has a value twice. Remove one.");
    if (sweep.name == "max_tokens" || sweep.name == "prompt_tokens") {
        for (const std::string& value : sweep.values)
            list.range("sweep." + sweep.name, integerOf(parseJsonOrNull(value)).value_or(0), 1, 1'000'000);
        return;
    }
    const std::string placeholder = "{" + sweep.name + "}";
    list.require(sweep.name != "port" && sweep.name != "fresh", "sweep",
                 placeholder + " is Neartie's own. Choose another name.");
    list.require(
        std::ranges::any_of(study.arms, [&](const Arm& arm) { return mentions(arm, placeholder); }), "sweep",
        fmt::format(
            "No arm has {} in its command. Write it where the value goes, or sweep max_tokens or prompt_tokens.",
            placeholder));
}

} // namespace

std::vector<StudyProblem> findProblems(const Study& study) {
    std::vector<StudyProblem> problems;
    ProblemList list(problems);
    std::vector<std::string> names;
    for (const Probe* probe : probes())
        if (probe->listed() && std::ranges::count(names, probe->name()) == 0)
            names.emplace_back(probe->name());
    for (const std::string& name : study.probes)
        list.require(std::ranges::find(names, name) != names.end(), "probes",
                     fmt::format("Unknown probe `{}`. Did you mean `{}`?", name, nearest(name, names)));
    list.range("starts", study.starts, 1, 1000);
    list.range("nodes", study.nodes, 1, 256);
    list.range("rounds", study.rounds, 1, 100'000);
    list.require(!study.widths.empty(), "widths", "`widths` is empty. Give at least one, such as [1, 4].");
    list.widths(study.widths);
    list.require(!study.prompts.empty(), "prompts", "There is no prompt. Add one.");
    for (std::size_t index = 0; index < study.prompts.size(); ++index)
        list.require(study.prompts[index] != Prompt(), "prompts",
                     fmt::format("Prompt {} is empty. Write it or remove it.", index));
    list.require(std::ranges::count(study.prompts, study.kind(), &Prompt::kind) == std::ssize(study.prompts),
                 "decision_file",
                 "A study has either prompts, decision requests or requests for vectors. Keep one kind.");
    if (study.sweep && !study.sweep->expanded)
        checkSweep(study, *study.sweep, list);
    if (study.load) {
        list.range("load.answers", study.load->answers, 1, 1'000'000);
        list.range("load.concurrency", study.load->concurrency, 1, WidestRound);
    }
    list.range("quality.top_logprobs", study.quality.topLogprobs, 1, 1000);
    list.require(!study.quality.maxKl || *study.quality.maxKl >= 0, "quality.max_kl",
                 "`max_kl` must be a number of 0 or more.");
    checkScoring(study, list);
    list.range("cache.prefix_tokens", study.cache.prefixTokens, 1, 2'000'000);
    list.range("cache.suffix_tokens", study.cache.suffixTokens, 0, 2'000'000);
    list.request(study.request);
    list.require(!study.arms.empty(), "arm", "There is no arm. Add an [[arm]] with a `command` or a `url`.");
    for (std::size_t index = 0; index < study.arms.size(); ++index) {
        ProblemList ofArm(problems, static_cast<int>(index));
        checkArm(study, study.arms[index], ofArm);
    }
    return problems;
}

Study parseStudy(std::string_view toml, const Path& file) {
    return studyFromToml(toml, file, [](const Study& study) {
        for (const StudyProblem& problem : findProblems(study))
            throw KeyError(problem.arm < 0 ? problem.key : fmt::format("arm.{}.{}", problem.arm, problem.key),
                           problem.message);
    });
}

Study loadStudy(const Path& file) {
    return parseStudy(readTextFile(file, 64 * MiB), file);
}

Study demoStudy() {
    return parseStudy(resource("studies/demo.toml"), "demo.toml");
}

} // namespace neartie
