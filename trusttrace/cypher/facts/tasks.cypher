MATCH (task:Task)
RETURN task.id AS task_id, task.project AS project, task.task AS task, task.question AS question,
       task.known AS known, task.text AS text, task.given_domain AS domain, task.inputs AS inputs
