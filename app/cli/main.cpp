#include "commands.h"
#include "output.h"

#include "base/resources.h"
#include "report/junit.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>

namespace neartie::cli {
namespace {

constexpr const char* OutOfMemory = "There is not enough memory for this.";

/// Freeing a large JSON value needs memory too, and a destructor cannot throw. The guardian ends any server.
[[noreturn]] void endIfOutOfMemory() {
    try {
        if (const std::exception_ptr current = std::current_exception())
            std::rethrow_exception(current);
    } catch (const std::bad_alloc&) {
        static_cast<void>(std::fprintf(stderr, "neartie: %s\n", OutOfMemory));
        std::_Exit(Failure);
    } catch (const std::exception& failure) {
        static_cast<void>(std::fprintf(stderr, "neartie: %s\n", failure.what()));
    }
    std::abort();
}

class CommandLine {
public:
    CommandLine() {
        m_app.set_version_flag("--version", "neartie " + std::string(version()));
        m_app.require_subcommand(0, 1);
        m_app.footer("Exit status: 0 no difference seen, 1 differs, 2 error, 3 inconclusive.");

        addInvestigate();

        CLI::App& check = add("check", "Study a running server, in about two minutes", checkCommand, "URL", 1);
        check.get_option("URL")->required(false);
        addRequest(check);
        addBudget(check, "Fit the rounds into this time (default 120)");
        check.add_option("--widths", m_arguments.widths, "The batch widths to try (default 1,2,4)")
            ->type_name("N,N")
            ->delimiter(',')
            ->allow_extra_args(false);
        check.add_option("--max-tokens", m_arguments.maxTokens, "The length of the answers (default 40)")
            ->type_name("N");
        check
            .add_option("--prompt-tokens", m_arguments.promptTokens, "Also ask a generated prompt of about this length")
            ->type_name("N")
            ->check(CLI::Range(1, 2'000'000));
        check.add_option("--rounds", m_arguments.rounds, "How often to repeat each probe (default 4)")->type_name("N");
        addMeasuring(check);

        CLI::App& run = add("run", "Run a study file", runCommand, "STUDY", 1);
        run.add_flag("--dry-run", m_arguments.dryRun, "Print the plan, and start nothing");
        run.add_option("--nodes", m_arguments.nodes,
                       "The most Slurm jobs to run at once (default: the study's `nodes`, or 1)")
            ->type_name("N");
        addBudget(run, "Fit the rounds into this time (default: no limit)");
        run.add_option("--against", m_arguments.against,
                       "Compare the first arm with that of this earlier recording, on its answers")
            ->type_name("RECORDING");
        run.add_option("--max-kl", m_arguments.maxKl,
                       "An arm matches if its mean KL from the control or the baseline is at most this")
            ->type_name("X");
        addMeasuring(run);
        run.get_option("--dry-run")->excludes("--junit", "--gate", "--bisect");

        addMeasuring(add("demo", "Study the built-in lab server, offline, in seconds", demoCommand, "", 0));

        addVerdict(add("show", "Print the findings of a recording or a bundle", showCommand, "RECORDING", 1));

        addVerdict(add("compare", "Compare the first arms of two recordings; the first is the control", compareCommand,
                       "RECORDING", 2));

        CLI::App& diff = add("diff", "Compare saved replies, evaluation runs or a trainer's logprobs, with no server",
                             diffCommand, "FILE", -1);
        diff.add_option("--save-prompts", m_arguments.savePrompts,
                        "Write the prompts of the rows that differ, for a study")
            ->type_name("FILE.jsonl");
        diff.add_option("--out", m_arguments.out, "Also write a recording, to show, export and verify")
            ->type_name("FILE");
        addVerdict(diff);

        CLI::App& isolating =
            add("isolate", "Find the switches that make a study's first arm repeat", isolateCommand, "STUDY", 1);
        addSwitches(isolating, "in place of the engine's");
        addBudget(isolating, "Stop after this time, and keep the best so far (default: no limit)");
        addMeasuring(isolating);

        addTrace();
        addMap();
        add("invariant", "Run llama-server or Ollama so that no batch or cache changes an answer", invariantCommand, "",
            0)
            .allow_extras()
            ->footer("End with -- and the server's command. Its output and its exit status are the server's own.");
        addRecord();

        CLI::App& exporting =
            add("export", "Write a bundle: report, figures and recording", exportCommand, "RECORDING", 1);
        exporting.add_option("--out", m_arguments.out, "The bundle to write")->type_name("NAME.zip");
        exporting.add_flag("--no-prompts", m_arguments.noPrompts,
                           "Leave out the prompts, and the logs that can echo them");
        exporting
            .add_flag("--whole-logs", m_arguments.wholeLogs,
                      "Keep every line of the servers' logs; with --dry-run, print them to be read first")
            ->excludes("--no-prompts");
        exporting
            .add_option("--mask", m_arguments.mask,
                        "Also mask this text, or the value of this flag or variable; may be given again")
            ->type_name("TEXT")
            ->allow_extra_args(false);
        exporting
            .add_option("--unmask", m_arguments.unmask,
                        "Keep a value that export would mask, by the name that --dry-run lists; may be given again")
            ->type_name("NAME")
            ->allow_extra_args(false);
        addOperator(exporting, "In place of a bundle, write");
        exporting.add_option("--cause", m_arguments.cause, "With --operator: the trace of this factor or arm")
            ->type_name("NAME")
            ->needs("--operator");
        exporting.add_flag("--dry-run", m_arguments.dryRun, "Tell what the bundle would have, and write nothing");
        exporting.add_option("--card", m_arguments.card, "In place of a bundle, write the one picture for an issue")
            ->type_name("FILE.png")
            ->excludes("--operator", "--out", "--whole-logs", "--dry-run");
        exporting.add_option("--theme", m_arguments.theme, "With --card: its colours")
            ->check(CLI::IsMember({"light", "dark"}))
            ->needs("--card");
        exporting
            .add_option("--lesson", m_arguments.lesson, "In place of a bundle, tell a traced recording as a lesson")
            ->type_name("FILE.html")
            ->excludes("--card", "--operator", "--out", "--no-prompts", "--whole-logs", "--dry-run");
        exporting.get_option("--operator")
            ->excludes("--out", "--no-prompts", "--whole-logs", "--mask", "--unmask", "--dry-run");
        CLI::App& verifying =
            add("verify", "Check a bundle's hashes, and recompute its findings", verifyCommand, "BUNDLE", 1);
        for (CLI::App* app : {&exporting, &verifying})
            app->add_flag("--json", m_arguments.json, "Print one JSON object");
    }

    int run(int count, char** words) {
        std::vector<std::string_view> given(words + 1, words + count);
        // A server's command has flags of its own, so it is kept from the parser.
        if (const auto dashes = std::ranges::find(given, "--");
            dashes != given.end() &&
            (given.front() == "investigate" || given.front() == "map" || given.front() == "invariant")) {
            m_arguments.command.assign(dashes + 1, given.end());
            given.erase(dashes, given.end());
        }
        // These two must hold even where the rest cannot be parsed.
        const int status = dispatch(static_cast<int>(given.size()) + 1, words, std::ranges::count(given, "--json") > 0);
        if (status < Failure || std::ranges::count(given, "--bisect") == 0)
            return status;
        // A mistake in the study or the flags is the same at every commit, and git would skip them all.
        return m_commitMayBeAtFault || status == Inconclusive ? SkipCommit : AbortBisect;
    }

private:
    using Command = int (*)(const Arguments&);

    int dispatch(int count, char** words, bool json) {
        try {
            m_app.parse(count, words);
            // Until it is replaced, this keeps an earlier pass from standing. It also shows that the file can be
            // written.
            writeJunit(m_arguments, toJunit("run", Verdict::Inconclusive,
                                            "Neartie did not get to a verdict. See its error output."));
            // A command that measures nothing reads files that the commit under test has made.
            m_commitMayBeAtFault = m_command == diffCommand || m_command == showCommand || m_command == compareCommand;
            if (m_command != nullptr)
                return m_command(m_arguments);
            std::cerr << m_app.help();
        } catch (const CLI::Success& done) {
            return m_app.exit(done);
        } catch (const CLI::ParseError& failure) {
            printError(std::string(failure.what()) + ". See neartie --help.", json);
        } catch (const ServerFailure& failure) {
            m_commitMayBeAtFault = true;
            printError(failure.what(), json);
        } catch (const std::bad_alloc&) {
            printError(OutOfMemory, json);
        } catch (const std::exception& failure) {
            printError(failure.what(), json);
        }
        return Failure;
    }

    CLI::App& add(const char* name, const char* purpose, Command command, const char* input, int inputs) {
        CLI::App& app = *m_app.add_subcommand(name, purpose);
        if (inputs != 0)
            app.add_option(input, m_arguments.inputs)
                ->required()
                ->expected(inputs)
                ->allow_extra_args(inputs < 0)
                ->type_name("");
        app.callback([this, command] { m_command = command; });
        return app;
    }

    void addInvestigate() {
        CLI::App& app = add("investigate", "Find the cause, the smallest case and the cure, in ten minutes",
                            investigateCommand, "TARGET", 1);
        app.get_option("TARGET")->required(false)->description(
            "A server's URL, or a study file. Or end with -- and the server's command");
        addRequest(app);
        addBudget(app, "End within this time (default 600)");
        addSwitches(app, "before the engine's own");
        addPlace(app);
        const auto addLimit = [&](const char* flag, std::optional<int>& limit, int least, int most, const char* help) {
            app.add_option(flag, limit, help)
                ->type_name("N")
                ->check(CLI::Range(least, most).description(""))
                ->group("Limits, while nothing differs");
        };
        addLimit("--max-width", m_arguments.limits.width, 1, 1024, "The widest batch (default 64; on a URL 8)");
        addLimit("--max-prompt-tokens", m_arguments.limits.promptTokens, 0, 2'000'000,
                 "The longest prompt (default 4096; on a URL 1024)");
        addLimit("--max-answer-tokens", m_arguments.limits.answerTokens, 1, 1'000'000,
                 "The longest answer (default 512; on a URL 128)");
        addLimit("--min-requests", m_arguments.limits.requests, 0, 1'000'000,
                 "The fewest answers to compare (default 300)");
        addLimit("--max-generated-tokens", m_arguments.limits.generatedTokens, 0, INT32_MAX,
                 "The most to generate in all; 0 is no limit (default 0; on a URL 20000)");
        app.add_option("--idle", m_arguments.limits.idleSeconds, "The idle pause (default 10)")
            ->type_name("SECONDS")
            ->check(CLI::Range(0.0, 86400.0).description(""))
            ->group("Limits, while nothing differs");
        addMeasuring(app);
    }

    void addPlace(CLI::App& app) {
        app.add_option("--ssh", m_arguments.ssh,
                       "Run the server on this host: what follows ssh, as in --ssh me@gpu-box")
            ->type_name("WORDS");
        app.add_option_function<std::string>(
               "--slurm", [this](const std::string& words) { m_arguments.slurm = words; },
               "Run the server as a job: what follows srun, as in --slurm='-p h100 --gres gpu:1'")
            ->type_name("WORDS")
            ->expected(0, 1);
    }

    void addMap() {
        CLI::App& app =
            add("map", "Find the numbers of rows at which each operator's bits change", mapCommand, "FILE", 1);
        app.get_option("FILE")->required(false)->description(
            "A study, or a recording whose command is run again. Or end with -- and the server's command");
        app.add_option("--model", m_arguments.model, "The model to ask for")->type_name("NAME");
        addPlace(app);
        addRecording(app);
        app.add_flag("--json", m_arguments.json, "Print one JSON object");
    }

    void addRecord() {
        CLI::App& app = add("record", "Pass an app's requests on to its server, and write them to a HAR file",
                            recordCommand, "URL", 1);
        app.add_option("--out", m_arguments.out, "The capture to write")->type_name("FILE.har")->required();
        app.add_option("--listen", m_arguments.listen, "The port on 127.0.0.1 (default: any free one)")
            ->type_name("PORT")
            ->check(CLI::Range(0, 65535).description(""));
    }

    void addTrace() {
        CLI::App& app = add("trace", "Name the operator that gave the first different bit", traceCommand, "FILE", 1);
        app.get_option("FILE")->description(
            "A study, which is run first, or a recording, whose commands are run again");
        CLI::Option* cause =
            app.add_option("--cause", m_arguments.cause, "Trace this factor, or this arm against the control")
                ->type_name("NAME");
        app.add_option("--pair", m_arguments.pair, "Trace these two answers, by their numbers")
            ->type_name("A,B")
            ->delimiter(',')
            ->expected(2)
            ->excludes(cause);
        addOperator(app, "Also write");
        addRecording(app);
        app.get_option("--out")->description(
            "The recording to write (default: named after the study, or the recording itself)");
        app.add_flag("--json", m_arguments.json, "Print one JSON object");
    }

    void addOperator(CLI::App& app, const std::string& lead) {
        app.add_option("--operator", m_arguments.operatorFolder,
                       lead + " the origin's inputs, which hold weights, and a C program that runs them")
            ->type_name("FOLDER");
    }

    void addRequest(CLI::App& app) {
        app.add_option("--prompt", m_arguments.prompts, "Ask this; may be given again")
            ->type_name("TEXT")
            ->allow_extra_args(false);
        app.add_option("--curl", m_arguments.curl,
                       "A file with curl commands, which are parsed and never run; URL may then be left out")
            ->type_name("FILE");
        app.add_option("--requests", m_arguments.requests,
                       "Your own requests: a HAR file, a JSONL log, LiteLLM's logs, curl commands or a prompt set")
            ->type_name("FILE")
            ->excludes("--curl");
        app.add_flag("--allow-calls", m_arguments.allowCalls,
                     "On a server that runs already, also send the requests that generate nothing, such as /sleep");
        app.add_option("--model", m_arguments.model, "The model to ask for")->type_name("NAME");
        app.add_option("--api-key-env", m_arguments.apiKeyEnv, "The variable that holds the key")->type_name("NAME");
    }

    void addBudget(CLI::App& app, const char* help) {
        app.add_option("--budget", m_arguments.budgetSeconds, help)->type_name("SECONDS");
    }

    void addSwitches(CLI::App& app, const std::string& when) {
        app.add_option("--try", m_arguments.switches,
                       "Flags, or NAME=value, as in --try='-np 4', to try " + when + "; may be given again")
            ->type_name("SWITCH")
            ->allow_extra_args(false);
    }

    void addVerdict(CLI::App& app) {
        app.add_flag("--json", m_arguments.json, "Print one JSON object");
        app.add_option("--junit", m_arguments.junit, "Also write JUnit XML")->type_name("FILE");
        app.add_option("--gate", m_arguments.gate, "Only this question sets the exit status")
            ->check(CLI::IsMember({"repeats", "matches-control"}));
        app.add_flag("--bisect")
            ->description(
                "For git bisect run: exit with 125 if this commit cannot be judged, and 128 for a mistake in the study");
        app.add_flag("--all", m_arguments.all, "Print every table, and not only what fits in 40 lines");
    }

    void addMeasuring(CLI::App& app) {
        addRecording(app);
        addVerdict(app);
    }

    void addRecording(CLI::App& app) {
        app.add_option("--out", m_arguments.out, "The recording to write (default: named after the study)")
            ->type_name("FILE");
        app.add_flag("--resume", m_arguments.resume, "Go on with the --out file, and measure arms newly added");
        app.add_option("--seed", m_arguments.seed, "Fix the order of arms and the gaps")->type_name("N");
    }

    CLI::App m_app{"Finds out whether an LLM server gives the same answer to the same request, and why not.",
                   "neartie"};
    Arguments m_arguments;
    Command m_command = nullptr;
    bool m_commitMayBeAtFault = false;
};

} // namespace
} // namespace neartie::cli

int main(int count, char** words) {
    // A closed pipe or a limit on file size must be an error to report, not a death.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    std::set_terminate(neartie::cli::endIfOutOfMemory);
    return neartie::cli::CommandLine().run(count, words);
}
